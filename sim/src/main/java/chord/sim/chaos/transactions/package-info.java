/**
 * The workload for transactions: lists that show their order, a bank, and transactions over the
 * other workloads' keys and items. {@link chord.sim.chaos.transactions.TransactionClients} runs it.
 */
@NullMarked
package chord.sim.chaos.transactions;

import org.jspecify.annotations.NullMarked;

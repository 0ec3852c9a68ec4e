/**
 * Transactions over plain keys and items: two-phase commit, in which every participant and the
 * decision are ordinary linearizable keys. See {@code docs/protocol/transactions.md}.
 */
@NullMarked
package chord.core.transaction;

import org.jspecify.annotations.NullMarked;

package chord.sim.chaos.transactions;

import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.CurrentValue;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.transaction.Operation;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Result;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.transactions.Cell.TableItem;
import chord.sim.cluster.Cluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Moves money between accounts. Every audit must find the same total, and no balance may be below
 * zero. A recovery that puts an account at risk may change the total, once.
 */
final class Bank extends Actor {
  private static final long DEPOSIT = 10;

  private record Balance(long amount, Stamp version) {
    Condition isUnchanged() {
      return new Condition.IfVersion(version);
    }
  }

  private final Ledger ledger;
  private final TransactionSender transactions;
  private final Consumer<String> violation;
  private final Map<Cell, Balance> lastSeen = new HashMap<>();

  /** By epoch. After a recovery, the first audit says what it is. */
  private final Map<Long, Long> totals = new HashMap<>();

  private long openedAt = Long.MAX_VALUE;

  Bank(
      Plan plan,
      Cluster cluster,
      Ledger ledger,
      TransactionSender transactions,
      Consumer<String> violation) {
    super(plan, cluster);
    this.ledger = ledger;
    this.transactions = transactions;
    this.violation = violation;
  }

  void act() {
    if (!ledger.hasTable()) {
      return;
    }
    if (openedAt == Long.MAX_VALUE) {
      open();
    } else if (random.nextInt(3) == 0) {
      audit(outcome -> {});
    } else {
      transfer();
    }
  }

  /** Reads all accounts in one transaction. */
  void audit(Consumer<CommandOutcome> done) {
    List<Cell> accounts = ledger.accounts();
    long start = world.nanoTime();
    send(
        accounts,
        accounts.stream().map(account -> account.read(Condition.ALWAYS, true)).toList(),
        outcome -> {
          if (outcome instanceof Committed committed) {
            checkTotal(accounts, committed.results(), start);
          }
          done.accept(outcome);
        });
  }

  /** The results are of reads that began at this time, and that no transfer came between. */
  void checkTotal(List<Cell> accounts, List<Result> results, long start) {
    long epoch = ledger.bankEpoch(start);
    boolean empty = results.stream().allMatch(result -> result.value() == null);
    if (!ledger.hasTable()
        || epoch != ledger.bankEpoch(world.nanoTime())
        || (empty && (start <= openedAt || epoch > 0))) {
      return;
    }
    Map<String, Long> balances = new TreeMap<>();
    for (int i = 0; i < accounts.size(); i++) {
      Value value = results.get(i).value();
      balances.put(accounts.get(i).name(), value == null ? 0 : accounts.get(i).numberIn(value));
    }
    long total = balances.values().stream().mapToLong(Long::longValue).sum();
    long due = epoch == 0 ? DEPOSIT * accounts.size() : totals.computeIfAbsent(epoch, e -> total);
    if (total != due) {
      violation.accept(
          "the bank should hold %s, but from %s to %s ns it held %s"
              .formatted(due, start, world.nanoTime(), balances));
    }
  }

  /** If it fails, an earlier try has opened them. */
  private void open() {
    List<Cell> accounts = ledger.accounts();
    send(
        accounts,
        accounts.stream().map(account -> account.put(DEPOSIT, new Condition.IfAbsent())).toList(),
        outcome -> {
          if (outcome instanceof Committed || outcome instanceof Failed) {
            openedAt = Math.min(openedAt, world.nanoTime());
          }
        });
  }

  private void transfer() {
    List<Cell> pair = someOf(ledger.accounts(), 2);
    Cell from = pair.get(0);
    Cell to = pair.get(1);
    long amount = random.nextLong(1, DEPOSIT);
    Balance source = lastSeen.get(from);
    Balance target = lastSeen.get(to);
    Operation credit =
        target != null && random.nextInt(4) == 0
            ? to.put(target.amount() + amount, target.isUnchanged())
            : to.add(amount, Condition.ALWAYS);
    if (from instanceof TableItem item) {
      send(pair, List.of(item.take(amount), credit), outcome -> {});
    } else if (source != null && source.amount() >= amount) {
      send(pair, List.of(from.add(-amount, source.isUnchanged()), credit), outcome -> {});
    } else {
      audit(outcome -> {});
    }
  }

  private void send(
      List<Cell> accounts, List<Operation> operations, Consumer<CommandOutcome> done) {
    transactions.send(
        operations,
        outcome -> {
          ledger.expectValid(outcome);
          if (outcome instanceof Committed committed) {
            for (int i = 0; i < accounts.size(); i++) {
              see(accounts.get(i), committed.results().get(i));
            }
          } else if (outcome instanceof Failed failed
              && failed.present() instanceof CurrentValue.Whole<Value> present) {
            see(accounts.get(failed.operation()), new Result(present.version(), present.content()));
          }
          done.accept(outcome);
        });
  }

  private void see(Cell account, Result result) {
    if (result.value() == null || result.version() == null) {
      lastSeen.remove(account);
      return;
    }
    long amount = account.numberIn(result.value());
    lastSeen.put(account, new Balance(amount, result.version()));
    if (amount < 0) {
      violation.accept(account.name() + " is overdrawn: " + amount);
    }
  }
}

package chord.sim.chaos.transactions;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage;
import chord.core.table.Attribute.Decimal;
import chord.core.table.ItemCondition;
import chord.core.table.ItemKey;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.watch.WatchTarget;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.transactions.Cell.PlainKey;
import chord.sim.chaos.transactions.Cell.TableItem;
import chord.sim.chaos.transactions.ListRecorder.Step;
import chord.sim.chaos.workload.RequestSender;
import chord.sim.chaos.workload.Sighting;
import chord.sim.cluster.Cluster;
import chord.sim.serializability.Access;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Transactions and single requests on a few lists. Blind writes are aimed at the keys of the
 * transactions that are under way, since a leader must hold them back without having read the key.
 */
final class ListClients extends Actor {
  private final Ledger ledger;
  private final ListRecorder recorder;
  private final RequestSender sender;
  private final SingleRequests singles;
  private final TransactionSender transactions;

  /** The keys that may hold an intent, each with all the cells of its transaction. */
  private final Map<PlainKey, List<Cell>> unsettled = new LinkedHashMap<>();

  /** Those of them that get a blind write as soon as they have their intent. */
  private final Set<Key> aimedAt = new HashSet<>();

  private int words;

  ListClients(
      Plan plan,
      Cluster cluster,
      Ledger ledger,
      ListRecorder recorder,
      RequestSender sender,
      TransactionSender transactions) {
    super(plan, cluster);
    this.ledger = ledger;
    this.recorder = recorder;
    this.sender = sender;
    this.singles = new SingleRequests(sender);
    this.transactions = transactions;
  }

  void act() {
    Cell cell = anyOf(ledger.lists());
    int dice = random.nextInt(100);
    if (dice < 50) {
      write(someOf(ledger.lists(), random.nextInt(1, 5) + random.nextInt(2)));
    } else if (dice < 68) {
      List<Cell> cells = someOf(ledger.lists(), random.nextInt(2, 6));
      transact(cells.stream().map(this::anyRead).toList(), outcome -> {});
    } else if (dice < 78) {
      sendAlone(get(cell), () -> {});
    } else if (dice < 92) {
      sendAlone(anyWrite(cell), () -> {});
    } else if (cell instanceof PlainKey plain) {
      list(plain.key());
    } else {
      query();
    }
  }

  /** A new leader has yet to learn of the intents that the last one wrote. */
  void onTakeover(Range range) {
    List.copyOf(unsettled.keySet()).stream()
        .filter(plain -> range.contains(plain.key().point()))
        .forEach(this::strike);
  }

  /** Must be shown each message as it is sent, to know when an intent is being written. */
  void overhear(Message message) {
    if (message instanceof ReplicaMessage.Write write && !aimedAt.isEmpty()) {
      for (ReplicaMessage.Write.Entry entry : write.entries()) {
        KeyRecord record = entry.record();
        if (record.intent() != null && aimedAt.remove(record.key())) {
          strike(new PlainKey(record.key()));
        }
      }
    }
  }

  /** What to watch: a plain list, and the partition of the others. Each state shown is a read. */
  Map<WatchTarget, Consumer<Sighting>> watched() {
    Map<WatchTarget, Consumer<Sighting>> watched = new LinkedHashMap<>();
    Key key = anyOf(ledger.plainLists());
    watched.put(new WatchTarget.OfKey(key), seen -> see(new PlainKey(key), seen));
    ItemKey partition = new ItemKey(Decimal.of(Ledger.LIST_PARTITION), null);
    watched.put(
        new WatchTarget.OfItems(Ledger.TABLE, partition, 0),
        seen -> see(ledger.listAt(requireNonNull(seen.item())), seen));
    return watched;
  }

  void readAll(Consumer<CommandOutcome> done) {
    transact(ledger.lists().stream().map(this::get).toList(), done);
  }

  void writeAll(Consumer<CommandOutcome> done) {
    transact(ledger.lists().stream().map(cell -> put(cell, Condition.ALWAYS)).toList(), done);
  }

  private void write(List<Cell> cells) {
    List<Step> steps = new ArrayList<>();
    for (Cell cell : cells) {
      boolean isLast = steps.size() == cells.size() - 1;
      steps.add(isLast || random.nextInt(3) > 0 ? anyWrite(cell) : anyRead(cell));
      if (cell instanceof PlainKey plain) {
        unsettled.put(plain, cells);
        if (!isLast && random.nextInt(4) > 0) {
          aimedAt.add(plain.key());
        }
      }
    }
    transact(
        steps,
        outcome -> {
          if (!(outcome instanceof CommandOutcome.Unknown)) {
            unsettled.values().removeIf(cells::equals);
          }
        });
  }

  private void strike(PlainKey target) {
    List<Cell> cells = unsettled.remove(target);
    if (cells != null) {
      world.after(Duration.ZERO, () -> overwrite(target, cells));
    }
  }

  /**
   * Writes blindly, and then at once reads a transaction's last cell, which that writes. If the
   * write has passed a transaction that is still pending, the read finds that transaction yet to
   * come.
   */
  private void overwrite(Cell target, List<Cell> cells) {
    if (!sender.isStopping()) {
      Cell other = cells.get(cells.size() - 1);
      sendAlone(put(target, Condition.ALWAYS), () -> sendAlone(get(other), () -> {}));
    }
  }

  private Step anyRead(Cell cell) {
    int dice = random.nextInt(10);
    Condition condition = dice < 2 ? recorder.ifUnchanged(cell) : Condition.ALWAYS;
    return new Step(cell, cell.read(condition, dice > 0), condition, null);
  }

  private Step anyWrite(Cell cell) {
    Condition unchanged = recorder.ifUnchanged(cell);
    Condition condition = random.nextInt(5) == 0 ? unchanged : Condition.ALWAYS;
    int dice = random.nextInt(100);
    if (dice < 12 || unchanged instanceof Condition.IfAbsent) {
      return put(cell, condition);
    } else if (dice < 20) {
      // Mostly on a condition: a blind delete in doubt would explain every later absence.
      Condition guard = dice < 14 ? Condition.ALWAYS : unchanged;
      return new Step(cell, cell.delete(guard), guard, Access.delete(cell.name()));
    }
    String word = newWord();
    return new Step(
        cell, cell.append(word, condition), condition, Access.append(cell.name(), word));
  }

  private Step put(Cell cell, Condition condition) {
    String word = newWord();
    return new Step(cell, cell.put(word, condition), condition, Access.put(cell.name(), word));
  }

  private Step get(Cell cell) {
    return new Step(cell, cell.read(Condition.ALWAYS, true), Condition.ALWAYS, null);
  }

  private String newWord() {
    return "w" + ++words;
  }

  private void transact(List<Step> steps, Consumer<CommandOutcome> done) {
    long start = world.nanoTime();
    transactions.send(
        steps.stream().map(Step::operation).toList(),
        outcome -> {
          recorder.record(steps, start, outcome);
          done.accept(outcome);
        });
  }

  private void sendAlone(Step step, Runnable then) {
    long start = world.nanoTime();
    singles.send(
        step.operation(),
        outcome -> {
          recorder.record(List.of(step), start, outcome);
          then.run();
        });
  }

  private void see(Cell cell, Sighting seen) {
    recorder.record(List.of(get(cell)), seen.start(), SingleRequests.verdictOf(seen.outcome()));
  }

  /** A page is no snapshot, but a read of its own of every key that it covers. */
  private void list(Key from) {
    long start = world.nanoTime();
    sender.send(
        new Command.ListFrom(from, Bytes.utf8(Ledger.LIST)),
        outcome -> {
          if (outcome instanceof CommandOutcome.Listing page) {
            for (Key key : ledger.plainLists()) {
              if (key.compareTo(from) >= 0
                  && (page.next() == null || key.compareTo(page.next()) < 0)) {
                Optional<KeyRecord> listed =
                    page.records().stream().filter(record -> record.key().equals(key)).findAny();
                CommandOutcome read =
                    SingleRequests.verdictOf(CommandOutcome.of(listed.orElse(null)));
                recorder.record(List.of(get(new PlainKey(key))), start, read);
              }
            }
          }
        });
  }

  /** So is a query, of every item in the partition. */
  private void query() {
    long start = world.nanoTime();
    boolean descending = random.nextBoolean();
    int limit = random.nextInt(2);
    sender.readAll(
        cursor ->
            new TableRequest.Query(
                Ledger.TABLE,
                null,
                Decimal.of(Ledger.LIST_PARTITION),
                SortRange.ALL,
                descending,
                ItemCondition.ALWAYS,
                limit,
                cursor),
        outcome -> {
          for (Cell cell : ledger.lists()) {
            if (cell instanceof TableItem item) {
              CommandOutcome read = SingleRequests.verdictOf(findIn(outcome, item));
              recorder.record(List.of(get(cell)), start, read);
            }
          }
        });
  }

  private static TableOutcome findIn(TableOutcome outcome, TableItem item) {
    if (!(outcome instanceof TableOutcome.Page page)) {
      return outcome;
    }
    return page.items().stream()
        .filter(found -> item.is(found.item()))
        .<TableOutcome>map(found -> found)
        .findAny()
        .orElse(new TableOutcome.NotFound());
  }
}

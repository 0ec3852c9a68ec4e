package chord.sim.chaos.transactions;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.table.ItemKey;
import chord.core.table.KeySchema;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.format.Definition;
import chord.core.table.format.DefinitionFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import chord.core.transaction.TransactionOutcome;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.transactions.Cell.PlainKey;
import chord.sim.chaos.transactions.Cell.TableItem;
import chord.sim.chaos.workload.RequestSender;
import chord.sim.cluster.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The cells of the lists and of the bank, and the table that holds those that are items. A recovery
 * that may lose a cell's writes ends an epoch for that cell, and for no other.
 */
final class Ledger extends Actor {
  static final String TABLE = "ledger";

  /** What the names of the lists' plain keys begin with. */
  static final String LIST = "list";

  /** The partition of the lists that are items. */
  static final int LIST_PARTITION = 0;

  private record Boundary(String cell, long time) {}

  private final RequestSender sender;
  private final Consumer<String> violation;
  private final List<Cell> lists;
  private final List<Cell> accounts;
  private final List<Boundary> boundaries = new ArrayList<>();
  private boolean hasTable;
  private boolean tableMayBeLost;

  Ledger(Plan plan, Cluster cluster, RequestSender sender, Consumer<String> violation) {
    super(plan, cluster);
    this.sender = sender;
    this.violation = violation;
    // A cell that shares a hot key's point shares the faults that are aimed at it.
    Point hot = plan.hot().get(0).point();
    this.lists =
        List.of(
            new PlainKey(new Key(hot, Key.PLAIN, Bytes.utf8(LIST + 0), Bytes.EMPTY)),
            new PlainKey(Key.plain(Bytes.utf8(LIST + 1))),
            new PlainKey(Key.plain(Bytes.utf8(LIST + 2))),
            new TableItem("item0", LIST_PARTITION, 0),
            new TableItem("item1", LIST_PARTITION, 1));
    this.accounts =
        List.of(
            new PlainKey(new Key(hot, Key.PLAIN, Bytes.utf8("account0"), Bytes.EMPTY)),
            new PlainKey(Key.plain(Bytes.utf8("account1"))),
            new TableItem("account2", 1, 0),
            new TableItem("account3", 2, 0));
  }

  /** Tries until it succeeds, or the clients stop. */
  void createTable() {
    KeySchema key =
        new KeySchema(
            new KeySchema.Part("p", KeySchema.Type.NUMBER),
            new KeySchema.Part("s", KeySchema.Type.NUMBER));
    sender.send(
        new TableRequest.CreateTable(TABLE, key),
        outcome -> {
          hasTable |=
              outcome instanceof TableOutcome.Described || outcome instanceof TableOutcome.Refused;
          if (!hasTable && !sender.isStopping()) {
            within(1, this::createTable);
          }
        });
  }

  boolean hasTable() {
    return hasTable;
  }

  /** Those that can be used now. */
  List<Cell> lists() {
    return usable(lists);
  }

  List<Cell> accounts() {
    return usable(accounts);
  }

  List<Key> plainLists() {
    return lists.stream()
        .flatMap(cell -> cell instanceof PlainKey plain ? Stream.of(plain.key()) : Stream.empty())
        .toList();
  }

  Cell listAt(ItemKey key) {
    return lists.stream()
        .filter(cell -> cell instanceof TableItem item && item.key().equals(key))
        .findAny()
        .orElseThrow();
  }

  /** No request to a cell is at fault, unless a recovery has lost the table. */
  void expectValid(CommandOutcome outcome) {
    if (outcome instanceof TransactionOutcome.Invalid invalid) {
      if (tableMayBeLost && invalid.refusal().reason() == TableOutcome.Reason.UNKNOWN_TABLE) {
        hasTable = false;
      } else {
        violation.accept("a valid request got " + invalid);
      }
    }
  }

  /** A recovery is about to put the writes to these ranges at risk. */
  void startOver(List<Range> ranges) {
    Predicate<Key> atRisk = key -> ranges.stream().anyMatch(range -> range.contains(key.point()));
    tableMayBeLost |= atRisk.test(TableKeys.CATALOG);
    Optional<Keyspace> items = atRisk.test(TableKeys.CATALOG) ? Optional.empty() : keyspace();
    for (Cell cell : Stream.concat(lists.stream(), accounts.stream()).toList()) {
      Optional<Key> key =
          cell instanceof PlainKey plain
              ? Optional.of(plain.key())
              : items.map(keyspace -> TableKeys.item(keyspace, ((TableItem) cell).key()));
      if (key.map(atRisk::test).orElse(true)) {
        boundaries.add(new Boundary(cell.name(), world.nanoTime()));
      }
    }
  }

  /** How many of the cell's epochs had ended by this time. */
  long epoch(String cell, long time) {
    return boundaries.stream().filter(b -> b.time() <= time && b.cell().equals(cell)).count();
  }

  /** The same for all accounts together. */
  long bankEpoch(long time) {
    return accounts.stream().mapToLong(account -> epoch(account.name(), time)).sum();
  }

  private List<Cell> usable(List<Cell> cells) {
    return hasTable ? cells : cells.stream().filter(PlainKey.class::isInstance).toList();
  }

  /** Where the table keeps its items, by the newest definition on any disk. */
  private Optional<Keyspace> keyspace() {
    return cluster.machines().stream()
        .flatMap(machine -> machine.records().stream())
        .filter(record -> record.key().equals(TableKeys.definition(TABLE)) && !record.isTombstone())
        .reduce((one, other) -> one.stamp().isAfter(other.stamp()) ? one : other)
        .map(record -> DefinitionFormat.decode(TABLE, requireNonNull(record.value()).bytes()))
        .map(Definition::items);
  }
}

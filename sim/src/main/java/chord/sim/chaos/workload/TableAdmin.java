package chord.sim.chaos.workload;

import chord.core.id.Bytes;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.KeySchema;
import chord.core.table.KeySchema.Part;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Dropped;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Full;
import chord.core.table.TableOutcome.Overloaded;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableOutcome.Unavailable;
import chord.core.table.TableOutcome.Unknown;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest.AddIndex;
import chord.core.table.TableRequest.CreateTable;
import chord.core.table.TableRequest.DropIndex;
import chord.core.table.TableRequest.DropTable;
import chord.core.table.TableRequest.NewIndex;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.TableRequest.Query;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.cluster.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Creates the clients' table, perhaps with indexes, and then adds and drops its indexes. Now and
 * then it also makes a second table, writes to it and drops it, to see that what is dropped stays
 * gone.
 */
final class TableAdmin extends Actor {
  static final String TABLE = "items";
  private static final String SCRATCH = "scratch";

  /**
   * The two letters of a name are its key attributes. One index shares the table's partition key.
   */
  private static final List<String> INDEXES = List.of("ab", "pa");

  private final RequestSender sender;
  private final Consumer<String> violation;
  private final List<String> added = new ArrayList<>();
  private final List<Item> written = new ArrayList<>();
  private final List<Item> dropped = new ArrayList<>();
  private boolean created;
  private boolean creationInDoubt;
  private int serial;
  private boolean stopped;

  TableAdmin(Plan plan, Cluster cluster, RequestSender sender, Consumer<String> violation) {
    super(plan, cluster);
    this.sender = sender;
    this.violation = violation;
  }

  /** The key of an index, or with null of the table. */
  static KeySchema keyOf(@Nullable String index) {
    String letters = index == null ? "ps" : index;
    return new KeySchema(
        new Part(letters.substring(0, 1), KeySchema.Type.NUMBER),
        new Part(letters.substring(1), KeySchema.Type.NUMBER));
  }

  void start(Runnable onCreated) {
    INDEXES.stream().filter(index -> random.nextInt(3) == 0).forEach(added::add);
    create(onCreated);
  }

  private static CreateTable creation(String table, List<String> indexes) {
    List<NewIndex> keyed = indexes.stream().map(name -> new NewIndex(name, keyOf(name))).toList();
    return new CreateTable(table, keyOf(null), null, keyed, Map.of());
  }

  private void create(Runnable onCreated) {
    sender.send(
        creation(TABLE, added),
        outcome -> {
          created = outcome instanceof Described || outcome instanceof Refused;
          if (created) {
            onCreated.run();
            later(4, () -> toggle(anyOf(INDEXES)));
          } else {
            later(1, () -> create(onCreated));
          }
        });
  }

  void stop() {
    stopped = true;
  }

  boolean hasCreated() {
    return created;
  }

  /** Mostly one that exists. */
  String likelyIndex() {
    return added.isEmpty() || random.nextInt(8) == 0 ? anyOf(INDEXES) : anyOf(added);
  }

  private void later(double mostBeats, Runnable step) {
    within(
        mostBeats,
        () -> {
          if (!stopped) {
            step.run();
          }
        });
  }

  private void next() {
    later(40, random.nextInt(6) == 0 ? this::createScratch : () -> toggle(anyOf(INDEXES)));
  }

  private void toggle(String index) {
    boolean adding = !added.contains(index);
    sender.send(
        adding ? new AddIndex(TABLE, index, keyOf(index)) : new DropIndex(TABLE, index),
        outcome -> {
          if (outcome instanceof Unavailable
              || outcome instanceof Overloaded
              || outcome instanceof Full) {
            later(2, () -> toggle(index));
            return;
          }
          added.remove(index);
          if (adding) {
            added.add(index);
          }
          next();
        });
  }

  private void createScratch() {
    sender.send(
        creation(SCRATCH, random.nextBoolean() ? List.of("sp") : List.of()),
        outcome -> {
          creationInDoubt |= outcome instanceof Unknown;
          sender.readAll(this::queryScratch, this::fillScratch);
        });
  }

  private Query queryScratch(@Nullable Bytes cursor) {
    return new Query(
        SCRATCH, null, Decimal.of(0), SortRange.ALL, false, ItemCondition.ALWAYS, 0, cursor);
  }

  private void fillScratch(TableOutcome contents) {
    if (contents instanceof Page page
        && page.items().stream().map(Found::item).anyMatch(dropped::contains)) {
      violation.accept("a new table holds an item of a dropped one: " + page);
    }
    putScratch(
        () -> {
          // The drop races a transaction, whose intents and decision must not outlast the table.
          List<Operation> puts =
              Stream.of(newScratchPut(0), newScratchPut(1))
                  .<Operation>map(Operation.WriteItem::new)
                  .toList();
          sender.send(new Transaction(puts, null), outcome -> {});
          sender.send(new DropTable(SCRATCH), this::afterDrop);
        });
  }

  private void afterDrop(TableOutcome outcome) {
    if (!(outcome instanceof Dropped)) {
      next();
      return;
    }
    dropped.addAll(written);
    written.clear();
    putScratch(
        () -> {
          if (!written.isEmpty() && !creationInDoubt) {
            violation.accept("a dropped table took a write: " + written);
          }
          later(1, random.nextBoolean() ? this::createScratch : this::next);
        });
  }

  private PutItem newScratchPut(int partition) {
    Map<String, Attribute> key = Map.of("p", Decimal.of(partition), "s", Decimal.of(++serial));
    return new PutItem(SCRATCH, new Item(new TreeMap<>(key)), Expectation.NONE);
  }

  private void putScratch(Runnable then) {
    PutItem put = newScratchPut(0);
    sender.send(
        put,
        outcome -> {
          if (outcome instanceof Written) {
            written.add(put.item());
          }
          then.run();
        });
  }
}

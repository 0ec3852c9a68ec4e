package chord.sim.chaos.workload;

import static java.util.Objects.requireNonNull;

import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Expectation.Presence;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemKey;
import chord.core.table.ItemPath;
import chord.core.table.ItemUpdate;
import chord.core.table.KeySchema;
import chord.core.table.Paging;
import chord.core.table.Returning;
import chord.core.table.Segment;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.DeleteItem;
import chord.core.table.TableRequest.DescribeTable;
import chord.core.table.TableRequest.GetItem;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.TableRequest.Query;
import chord.core.table.TableRequest.Scan;
import chord.core.table.TableRequest.UpdateItem;
import chord.core.transaction.Operation;
import chord.core.watch.WatchTarget;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.cluster.Cluster;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workload for tables. Clients write a few items whose indexed attributes keep changing, and
 * query them, while a {@link TableAdmin} adds and drops the indexes.
 */
public final class TableClients extends Actor {
  private enum Verb {
    PUT,
    UPDATE,
    DELETE
  }

  /** A write that is about to be sent, and where to report its outcome. */
  private record ItemWrite(TableRequest.Write request, Consumer<TableOutcome> recorder) {}

  private static final int CLIENTS = 2;
  static final int PARTITIONS = 3;

  private final RequestSender sender;
  private final TableAdmin admin;
  private final TableRecorder recorder;
  private long indexQueries;
  private int writes;

  public TableClients(Plan plan, Cluster cluster, TableRecorder recorder) {
    super(plan, cluster);
    this.recorder = recorder;
    this.sender = new RequestSender(plan, cluster);
    this.admin = new TableAdmin(plan, cluster, sender, recorder::addViolation);
  }

  public void start() {
    admin.start(() -> IntStream.range(0, CLIENTS).forEach(client -> think()));
  }

  /** Starts the clients again once they are idle. The indexes stay as they are. */
  public void resume() {
    sender.setStopping(false);
    if (admin.hasCreated()) {
      IntStream.range(0, CLIENTS).forEach(client -> think());
    }
  }

  public void stop() {
    admin.stop();
    sender.setStopping(true);
  }

  public boolean isIdle() {
    return sender.isIdle();
  }

  /** What to watch, and where to report what a watch shows: two partitions and a hot item. */
  public Map<WatchTarget, Consumer<Sighting>> watched() {
    Map<WatchTarget, Consumer<Sighting>> watched = new LinkedHashMap<>();
    Stream.of(
            new ItemKey(Decimal.of(0), null),
            new ItemKey(Decimal.of(1), null),
            new ItemKey(anyPartition(), Decimal.of(0)))
        .forEach(
            key -> watched.put(new WatchTarget.OfItems(TableAdmin.TABLE, key, 0), recorder::see));
    return watched;
  }

  public long indexQueries() {
    return indexQueries;
  }

  /** Operations for a transaction that is about to be sent, on up to this many items. */
  public List<Part> parts(int count) {
    return Stream.generate(this::anyKey)
        .limit(admin.hasCreated() ? count : 0)
        .distinct()
        .map(this::partOn)
        .toList();
  }

  private Part partOn(ItemKey key) {
    int dice = random.nextInt(10);
    if (dice < 2) {
      return Part.ofItem(
          new Operation.ReadItem(TableAdmin.TABLE, key, Expectation.NONE, true),
          recorder.startGet(new GetItem(TableAdmin.TABLE, key)));
    }
    // One failed condition fails all parts, so half of the puts have none.
    ItemWrite write =
        dice < 5
            ? newWrite(key, Verb.PUT, Expectation.NONE, null)
            : newWrite(key, dice < 7 ? Verb.UPDATE : dice < 9 ? Verb.PUT : Verb.DELETE);
    return Part.ofItem(new Operation.WriteItem(write.request()), write.recorder());
  }

  /** Low sort keys are fought over, and high ones are mostly written once and left alone. */
  private ItemKey anyKey() {
    return new ItemKey(anyPartition(), Decimal.of(random.nextInt(random.nextBoolean() ? 1 : 5)));
  }

  private void think() {
    within(random.nextBoolean() ? 0.1 : 3, this::act);
  }

  private void act() {
    if (sender.isStopping()) {
      return;
    }
    ItemKey key = anyKey();
    int dice = random.nextInt(100);
    if (dice < 55) {
      Verb verb = dice < 20 ? Verb.UPDATE : dice < 48 ? Verb.PUT : Verb.DELETE;
      send(newWrite(key, verb), outcome -> think());
    } else if (dice < 62) {
      get(key);
    } else if (dice < 68) {
      query(null, anyPartition(), outcome -> think());
    } else if (dice < 69) {
      scan(null, 1 + random.nextInt(3), outcome -> think());
    } else if (dice < 70) {
      // Segments are not those of another index that takes this one's name meanwhile.
      scan(admin.likelyIndex(), 1, outcome -> think());
    } else {
      query(
          admin.likelyIndex(),
          anyPartition(),
          outcome -> {
            indexQueries += outcome instanceof Page ? 1 : 0;
            think();
          });
    }
  }

  /** Most writes are conditional: an unconditional one in doubt could land at any later time. */
  private ItemWrite newWrite(ItemKey key, Verb verb) {
    Found seen = random.nextInt(8) == 0 ? recorder.firstSeen(key) : recorder.lastSeen(key);
    return newWrite(key, verb, anyCondition(seen), seen);
  }

  private Expectation anyCondition(@Nullable Found seen) {
    int dice = random.nextInt(10);
    if (seen != null && dice < 6) {
      return new Expectation(Presence.ANY, seen.version(), ItemCondition.ALWAYS);
    } else if (seen != null && dice < 7) {
      return new Expectation(Presence.ANY, null, NestedValue.of(seen.item()).isUnchanged());
    } else if (dice % 3 == 0) {
      return Expectation.NONE;
    }
    return new Expectation(
        dice == 8 ? Presence.PRESENT : Presence.ABSENT, null, ItemCondition.ALWAYS);
  }

  private ItemWrite newWrite(ItemKey key, Verb verb, Expectation expected, @Nullable Found seen) {
    Map<String, Attribute> fresh = new LinkedHashMap<>();
    Decimal number = Decimal.of(++writes);
    fresh.put(ItemHistories.WRITE, number);
    for (String indexed : List.of("a", "b")) {
      if (random.nextInt(5) > 0) {
        fresh.put(indexed, anyPartition());
      }
    }
    boolean update = verb == Verb.UPDATE && seen != null && expected.version() != null;
    Map<String, Attribute> attributes =
        new LinkedHashMap<>(update ? requireNonNull(seen).item().attributes() : Map.of());
    attributes.put("p", key.partition());
    attributes.put("s", requireNonNull(key.sort()));
    attributes.putAll(fresh);
    NestedValue nested =
        update
            ? NestedValue.of(requireNonNull(seen).item()).after(number)
            : NestedValue.first(number);
    attributes.put(NestedValue.ATTRIBUTE, nested.attribute());
    Item item = verb == Verb.DELETE ? null : new Item(attributes);
    List<Change> changes =
        new ArrayList<>(
            update ? NestedValue.of(requireNonNull(seen).item()).changes(number) : List.of());
    fresh.forEach((name, value) -> changes.add(new Change.Assign(ItemPath.of(name), value)));
    // Only after a condition on the version is the old item known.
    Returning asked =
        Returning.NOTHING
            .withOldItem(expected.version() != null && writes % 2 == 0)
            .withNewItem(update);
    TableRequest.Write request =
        item == null
            ? new DeleteItem(TableAdmin.TABLE, key, expected, asked)
            : update
                ? new UpdateItem(TableAdmin.TABLE, key, ItemUpdate.of(changes), expected, asked)
                : new PutItem(TableAdmin.TABLE, item, expected, false, asked);
    return new ItemWrite(request, recorder.startWrite(request, key, item, expected, seen));
  }

  private void send(ItemWrite write, Consumer<TableOutcome> done) {
    sender.send(write.request(), write.recorder().andThen(done));
  }

  private void get(ItemKey key) {
    GetItem get = new GetItem(TableAdmin.TABLE, key);
    sender.send(get, recorder.startGet(get).andThen(outcome -> think()));
  }

  void query(@Nullable String index, Decimal partition, Consumer<TableOutcome> done) {
    KeySchema key = TableAdmin.keyOf(index);
    boolean descending = random.nextBoolean();
    Paging first = new Paging(random.nextInt(4), random.nextInt(4), 0, null, null, null);
    Function<Paging, TableRequest> query =
        paging ->
            new Query(
                TableAdmin.TABLE,
                index,
                partition,
                SortRange.ALL,
                descending,
                ItemCondition.ALWAYS,
                paging);
    String sortedBy = requireNonNull(key.sort()).attribute();
    Predicate<Item> matches = item -> isIn(key, partition, item);
    Consumer<TableOutcome> record = recorder.startRead(query.apply(first), matches, sortedBy);
    sender.readAll(query, first, random.nextBoolean(), record.andThen(done));
  }

  /** Reads the segments one after another, as one read of the table or the index. */
  void scan(@Nullable String index, int segments, Consumer<TableOutcome> done) {
    KeySchema key = TableAdmin.keyOf(index);
    Scan whole =
        new Scan(TableAdmin.TABLE, index, Segment.WHOLE, ItemCondition.ALWAYS, Paging.of(0, null));
    // An item's place in an index may change with any write.
    String sortedBy = index == null ? "s" : ItemHistories.WRITE;
    Consumer<TableOutcome> record = recorder.startRead(whole, item -> hasKey(key, item), sortedBy);
    scanFrom(index, new Segment(0, segments), new ArrayList<>(), record.andThen(done));
  }

  private void scanFrom(
      @Nullable String index, Segment segment, List<Found> items, Consumer<TableOutcome> done) {
    sender.readAll(
        paging -> new Scan(TableAdmin.TABLE, index, segment, ItemCondition.ALWAYS, paging),
        Paging.of(0, null),
        index == null,
        outcome -> {
          if (!(outcome instanceof Page page)) {
            done.accept(outcome);
            return;
          }
          items.addAll(page.items());
          if (segment.number() + 1 < segment.total()) {
            scanFrom(index, new Segment(segment.number() + 1, segment.total()), items, done);
          } else {
            done.accept(new Page(items, items.size(), 0, null, null));
          }
        });
  }

  void overwrite(ItemKey key, Consumer<TableOutcome> done) {
    send(newWrite(key, Verb.PUT, Expectation.NONE, null), done);
  }

  void describe(Consumer<TableOutcome> done) {
    sender.send(new DescribeTable(TableAdmin.TABLE), done);
  }

  boolean hasCreatedTable() {
    return admin.hasCreated();
  }

  private Decimal anyPartition() {
    return Decimal.of(random.nextInt(PARTITIONS));
  }

  static boolean isIn(KeySchema key, Attribute partition, Item item) {
    return partition.equals(item.get(key.partition().attribute())) && hasKey(key, item);
  }

  static boolean hasKey(KeySchema key, Item item) {
    return key.parts().stream().allMatch(part -> item.get(part.attribute()) != null);
  }
}

package chord.sim.chaos;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Expectation.Presence;
import chord.core.table.IndexDefinition;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.KeySchema;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Mismatch;
import chord.core.table.TableOutcome.NotFound;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableOutcome.Unavailable;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.DeleteItem;
import chord.core.table.TableRequest.DescribeTable;
import chord.core.table.TableRequest.GetItem;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.TableRequest.Query;
import chord.core.table.TableRequest.Scan;
import chord.core.table.TableRequest.UpdateItem;
import chord.sim.chaos.TableHistory.Reading;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.TableAudit;
import chord.sim.world.World;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The workload for tables. Clients write a few items whose indexed attributes keep changing, and
 * query them, while a {@link TableAdmin} adds and drops the indexes.
 */
final class TableClients {
  private static final int CLIENTS = 2;
  private static final int PARTITIONS = 3;

  /**
   * The bound on finishing every walk and cleaning, in probe timeouts. A walk visits each piece.
   */
  private static final int SETTLING_BEATS = 800;

  private static final List<TableOutcome.Reason> INDEX_CHANGING =
      List.of(
          TableOutcome.Reason.UNKNOWN_INDEX,
          TableOutcome.Reason.INDEX_NOT_READY,
          TableOutcome.Reason.BAD_CURSOR);

  private final Plan plan;
  private final Cluster cluster;
  private final World world;
  private final RandomGenerator random;
  private final Line line;
  private final TableAdmin admin;
  private final TableHistory history = new TableHistory(TableClients::keyOf);
  private final Map<ItemKey, Found> lastSeen = new HashMap<>();
  private final List<String> violations = new ArrayList<>();
  private long indexQueries;
  private int writes;
  private boolean stopped;

  TableClients(Plan plan, Cluster cluster) {
    this.plan = plan;
    this.cluster = cluster;
    this.world = cluster.world();
    this.random = world.forkRandom();
    this.line = new Line(plan, cluster);
    this.admin = new TableAdmin(plan, world, line, violations::add);
  }

  void start() {
    admin.start(() -> IntStream.range(0, CLIENTS).forEach(client -> think()));
  }

  void stop() {
    stopped = true;
    admin.stop();
    line.calmDown();
  }

  boolean isIdle() {
    return line.isIdle();
  }

  long indexQueries() {
    return indexQueries;
  }

  List<String> violations() {
    return Stream.concat(violations.stream(), history.violations().stream()).toList();
  }

  /** Looks at the disks before any query has run, and then compares each index with a scan. */
  List<String> checkAtRest() {
    if (!world.runUntil(
        () -> TableAudit.problems(cluster).isEmpty(), plan.beats(2), plan.beats(SETTLING_BEATS))) {
      return List.of("tables have not settled: " + String.join("; ", TableAudit.problems(cluster)));
    }
    TableOutcome described = await(done -> line.send(new DescribeTable(TableAdmin.TABLE), done));
    if (described instanceof Refused && !admin.hasCreated()) {
      return List.of();
    }
    TableOutcome scanned = await(this::scan);
    if (!(described instanceof Described table && scanned instanceof Page all)) {
      return List.of("the table cannot be read at rest: " + described + ", " + scanned);
    }
    List<String> problems = new ArrayList<>();
    for (IndexDefinition index : table.table().indexes()) {
      for (int partition = 0; partition < PARTITIONS; partition++) {
        Decimal value = Decimal.of(partition);
        TableOutcome outcome = await(done -> query(index.name(), value, done));
        List<Found> wanted =
            all.items().stream().filter(f -> isIn(index.key(), value, f.item())).toList();
        if (!(outcome instanceof Page page
            && page.items().size() == wanted.size()
            && page.items().containsAll(wanted))) {
          problems.add("index " + index.name() + " gives " + outcome + ", but a scan " + wanted);
        }
      }
    }
    return problems;
  }

  private TableOutcome await(Consumer<Consumer<TableOutcome>> request) {
    List<TableOutcome> outcome = new ArrayList<>();
    request.accept(outcome::add);
    world.runUntil(() -> !outcome.isEmpty(), plan.beats(SETTLING_BEATS));
    return outcome.isEmpty() ? new Unavailable("no answer") : outcome.get(0);
  }

  private void think() {
    world.after(plan.beats(random.nextDouble(random.nextBoolean() ? 0.1 : 3)), this::act);
  }

  private void act() {
    if (stopped) {
      return;
    }
    // Low sort keys are fought over, and high ones are mostly written once and left alone.
    ItemKey key =
        new ItemKey(anyPartition(), Decimal.of(random.nextInt(random.nextBoolean() ? 1 : 5)));
    int dice = random.nextInt(100);
    if (dice < 55) {
      write(key, dice);
    } else if (dice < 62) {
      get(key);
    } else if (dice < 68) {
      query(null, anyPartition(), outcome -> think());
    } else if (dice < 69) {
      scan(outcome -> think());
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
  private void write(ItemKey key, int dice) {
    Found seen = lastSeen.get(key);
    Expectation expected =
        seen != null && random.nextInt(4) > 0
            ? new Expectation(Presence.ANY, seen.version(), List.of())
            : Expectation.NONE;
    Map<String, Attribute> fresh = new LinkedHashMap<>();
    fresh.put("write", Decimal.of(++writes));
    for (String indexed : List.of("a", "b")) {
      if (random.nextInt(5) > 0) {
        fresh.put(indexed, anyPartition());
      }
    }
    boolean update = dice < 20 && seen != null && expected.version() != null;
    Map<String, Attribute> attributes =
        new LinkedHashMap<>(update ? requireNonNull(seen).item().attributes() : Map.of());
    attributes.put("p", key.partition());
    attributes.put("s", requireNonNull(key.sort()));
    attributes.putAll(fresh);
    Item item = dice < 48 ? new Item(attributes) : null;
    List<Change> changes = new ArrayList<>();
    fresh.forEach((name, value) -> changes.add(new Change.Assign(name, value)));
    TableRequest request =
        item == null
            ? new DeleteItem(TableAdmin.TABLE, key, expected)
            : update
                ? new UpdateItem(TableAdmin.TABLE, key, changes, expected)
                : new PutItem(TableAdmin.TABLE, item, expected);
    long start = world.nanoTime();
    line.send(
        request,
        outcome -> {
          expectNoRefusal(request, outcome);
          history.wrote(key, item, expected, start, world.nanoTime(), outcome);
          if (outcome instanceof Written written && item != null) {
            lastSeen.put(key, new Found(item, written.version()));
          } else if (outcome instanceof Written || outcome instanceof Mismatch) {
            lastSeen.remove(key);
          }
          think();
        });
  }

  private void get(ItemKey key) {
    long start = world.nanoTime();
    GetItem get = new GetItem(TableAdmin.TABLE, key);
    line.send(
        get,
        outcome -> {
          expectNoRefusal(get, outcome);
          if (outcome instanceof Found || outcome instanceof NotFound) {
            List<Found> items = outcome instanceof Found found ? List.of(found) : List.of();
            record(
                new Reading(
                    "a get of " + key,
                    start,
                    world.nanoTime(),
                    item -> keyOf(item).equals(key),
                    "s",
                    items));
          }
          think();
        });
  }

  private void query(@Nullable String index, Decimal partition, Consumer<TableOutcome> done) {
    KeySchema key = TableAdmin.keyOf(index);
    boolean descending = random.nextBoolean();
    int limit = random.nextInt(4);
    read(
        cursor ->
            new Query(
                TableAdmin.TABLE,
                index,
                partition,
                SortRange.ALL,
                descending,
                List.of(),
                limit,
                cursor),
        item -> isIn(key, partition, item),
        requireNonNull(key.sort()).attribute(),
        done);
  }

  private void scan(Consumer<TableOutcome> done) {
    read(cursor -> new Scan(TableAdmin.TABLE, List.of(), 0, cursor), item -> true, "s", done);
  }

  private void read(
      Function<@Nullable Bytes, TableRequest> request,
      Predicate<Item> matches,
      String sortAttribute,
      Consumer<TableOutcome> done) {
    long start = world.nanoTime();
    TableRequest first = request.apply(null);
    line.readAll(
        request,
        outcome -> {
          if (outcome instanceof Page page) {
            record(
                new Reading(
                    first.toString(),
                    start,
                    world.nanoTime(),
                    matches,
                    sortAttribute,
                    page.items()));
          } else if (!(first instanceof Query query
              && query.index() != null
              && outcome instanceof Refused refused
              && INDEX_CHANGING.contains(refused.reason()))) {
            expectNoRefusal(first, outcome);
          }
          done.accept(outcome);
        });
  }

  private void record(Reading reading) {
    history.read(reading);
    reading.items().forEach(found -> lastSeen.put(keyOf(found.item()), found));
  }

  private void expectNoRefusal(TableRequest request, TableOutcome outcome) {
    if (outcome instanceof Refused) {
      violations.add(request + " got " + outcome);
    }
  }

  private Decimal anyPartition() {
    return Decimal.of(random.nextInt(PARTITIONS));
  }

  private static boolean isIn(KeySchema key, Attribute partition, Item item) {
    return partition.equals(item.get(key.partition().attribute()))
        && item.get(requireNonNull(key.sort()).attribute()) != null;
  }

  private static ItemKey keyOf(Item item) {
    return new ItemKey(requireNonNull(item.get("p")), item.get("s"));
  }
}

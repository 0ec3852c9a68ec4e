package chord.sim.chaos.workload;

import chord.core.replication.Value;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemDeadline;
import chord.core.table.ItemKey;
import chord.core.table.KeySchema;
import chord.core.table.SortRange;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableRequest;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.fault.WrongClocks;
import chord.sim.cluster.Cluster;
import chord.sim.history.Linearizability;
import chord.sim.history.Operation;
import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads a few items that expire, in a table of their own, in half of the seeds.
 *
 * <p>Each item must be a linearizable register, whose expiry is a delete of just that write at some
 * time after its deadline. All items have the same index key, so a query of the index is a read of
 * each, and an entry that went before its item leaves no valid order.
 *
 * <p>In half of those seeds a {@link TtlSwitch} turns expiry on and off meanwhile.
 */
public final class ExpiringItemClient extends Actor {
  private static final String TABLE = "expiring";
  private static final String INDEX = "all";
  private static final String EXPIRES = "expires";
  private static final Decimal GROUP = Decimal.of(0);
  private static final int ITEMS = 3;

  private final WrongClocks clocks;
  private final RequestSender sender;
  private final TtlSwitch ttl;
  private final List<Operation> history = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private boolean recovered;
  private int writes;

  public ExpiringItemClient(Plan plan, Cluster cluster, WrongClocks clocks) {
    super(plan, cluster);
    this.clocks = clocks;
    this.sender = new RequestSender(plan, cluster);
    this.ttl = new TtlSwitch(plan, cluster, sender, TABLE, EXPIRES);
  }

  /** The index is added while writes go on, so some entries come from its backfill. */
  public void start() {
    if (random.nextBoolean()) {
      define(
          new TableRequest.CreateTable(TABLE, numberKey("id"), EXPIRES),
          () -> {
            think();
            if (random.nextBoolean()) {
              ttl.start();
            }
            within(
                6,
                () ->
                    define(new TableRequest.AddIndex(TABLE, INDEX, numberKey("group")), () -> {}));
          });
    }
  }

  public void stop() {
    sender.setStopping(true);
  }

  /** A recovery may lose writes, so no later read says anything. */
  public void onLostMajority() {
    recovered = true;
    ttl.onLostMajority();
  }

  /** Reads everything once more, and checks the history. The disks are for {@link TableCheck}. */
  public List<String> checkAtRest(Duration patience) {
    if (writes > 0) {
      query(() -> {});
      for (int id = 0; id < ITEMS; id++) {
        get(id, () -> {});
      }
      world.runUntil(sender::isIdle, patience);
    }
    Linearizability.check(history).forEach(violation -> problems.add(violation.describe()));
    return problems;
  }

  private void define(TableRequest request, Runnable then) {
    if (sender.isStopping()) {
      return;
    }
    sender.send(
        request,
        outcome -> {
          if (outcome instanceof TableOutcome.Described
              || outcome instanceof TableOutcome.Refused) {
            then.run();
          } else {
            within(2, () -> define(request, then));
          }
        });
  }

  private void think() {
    within(3, this::act);
  }

  private void act() {
    if (sender.isStopping()) {
      return;
    }
    int dice = random.nextInt(10);
    if (dice < 4) {
      put(random.nextInt(ITEMS));
    } else if (dice < 6) {
      get(random.nextInt(ITEMS), this::think);
    } else {
      query(this::think);
    }
  }

  /** Most deadlines are near, a few have passed already, and a few items have none. */
  private void put(int id) {
    long start = world.nanoTime();
    Map<String, Attribute> attributes =
        new TreeMap<>(
            Map.of(
                "id", Decimal.of(id), "group", GROUP, ItemHistories.WRITE, Decimal.of(++writes)));
    if (random.nextInt(6) > 0) {
      long millis = world.wallMillis() + plan.beats(random.nextDouble(-2, 16)).toMillis();
      attributes.put(EXPIRES, new Decimal(BigDecimal.valueOf(millis, 3)));
    }
    Item item = new Item(attributes);
    if (deadlineOf(item) != Value.FOREVER) {
      long from = Math.max(start, clocks.earliest(deadlineOf(item)));
      history.add(
          new Operation(
              name(id), Kind.CAS, from, from, Result.UNKNOWN, ItemHistories.valueOf(item), null));
    }
    // In doubt until it is answered, which a paused node may do after the last check.
    int at = history.size();
    history.add(
        new Operation(
            name(id), Kind.PUT, start, start, Result.UNKNOWN, null, ItemHistories.valueOf(item)));
    sender.send(
        new TableRequest.PutItem(TABLE, item, Expectation.NONE),
        outcome -> {
          if (!recovered) {
            history.set(
                at,
                new Operation(
                    name(id),
                    Kind.PUT,
                    start,
                    world.nanoTime(),
                    ItemHistories.resultOf(outcome),
                    null,
                    ItemHistories.valueOf(item)));
          }
          think();
        });
  }

  private void get(int id, Runnable then) {
    long start = world.nanoTime();
    sender.send(
        new TableRequest.GetItem(TABLE, new ItemKey(Decimal.of(id), null)),
        outcome -> {
          if (outcome instanceof Found found) {
            read(id, found.item(), start);
          } else if (outcome instanceof TableOutcome.NotFound) {
            read(id, null, start);
          }
          then.run();
        });
  }

  private void query(Runnable then) {
    long start = world.nanoTime();
    Consumer<TableOutcome> done =
        outcome -> {
          if (outcome instanceof Page page) {
            for (int id = 0; id < ITEMS; id++) {
              read(id, find(page, Decimal.of(id)), start);
            }
          }
          then.run();
        };
    sender.readAll(
        cursor ->
            new TableRequest.Query(
                TABLE, INDEX, GROUP, SortRange.ALL, false, ItemCondition.ALWAYS, 0, cursor),
        done);
  }

  private void read(int id, @Nullable Item item, long start) {
    if (item != null
        && ttl.wasOnSince(start)
        && start > clocks.latest(deadlineOf(item))
        && !clocks.wasUndecidedSince(start)) {
      problems.add(item + " was read after its deadline");
    }
    if (!recovered && !ttl.mayRead(id, item != null, start)) {
      problems.add(name(id) + " has expired after expiry was turned off");
    }
    if (!recovered) {
      history.add(
          new Operation(
              name(id),
              Kind.GET,
              start,
              world.nanoTime(),
              Result.OK,
              null,
              ItemHistories.valueOf(item)));
    }
  }

  private static @Nullable Item find(Page page, Decimal id) {
    return page.items().stream()
        .map(Found::item)
        .filter(item -> id.equals(item.get("id")))
        .findAny()
        .orElse(null);
  }

  private static long deadlineOf(Item item) {
    return ItemDeadline.of(item.get(EXPIRES), fiveYearsOn -> false);
  }

  private static String name(int id) {
    return "expiring item " + id;
  }

  private static KeySchema numberKey(String attribute) {
    return new KeySchema(new KeySchema.Part(attribute, KeySchema.Type.NUMBER), null);
  }
}

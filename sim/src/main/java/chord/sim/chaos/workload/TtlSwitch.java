package chord.sim.chaos.workload;

import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.cluster.Cluster;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Turns a table's expiry off and on, and knows when either was certain. The table starts with it
 * on, and its items are put but never deleted.
 */
final class TtlSwitch extends Actor {
  private static final long UNCERTAIN = Long.MAX_VALUE;

  private final RequestSender sender;
  private final String table;
  private final String attribute;

  /** The settings of the requests whose outcome is unknown, and which may land at any time. */
  private final Set<Boolean> inDoubt = new HashSet<>();

  /** When each item was first known to exist while expiry was off. */
  private final Map<Integer, Long> present = new HashMap<>();

  private boolean on = true;
  private long certainSince = Long.MIN_VALUE;
  private boolean switched;

  TtlSwitch(Plan plan, Cluster cluster, RequestSender sender, String table, String attribute) {
    super(plan, cluster);
    this.sender = sender;
    this.table = table;
    this.attribute = attribute;
  }

  void start() {
    within(
        30,
        () -> {
          if (!sender.isStopping()) {
            on = !on;
            switched = true;
            certainSince = UNCERTAIN;
            present.clear();
            request();
          }
        });
  }

  /** A recovery may lose any change to the definition. */
  void onLostMajority() {
    inDoubt.addAll(Set.of(true, false));
  }

  boolean wasOnSince(long start) {
    return on && isCertainSince(start);
  }

  /** Notes a read that ends now. False if it misses an item that cannot have expired. */
  boolean mayRead(int id, boolean found, long start) {
    if (on || !isCertainSince(start)) {
      return true;
    } else if (found) {
      present.putIfAbsent(id, world.nanoTime());
    }
    return found || start <= present.getOrDefault(id, UNCERTAIN);
  }

  private boolean isCertainSince(long start) {
    return !switched || (start > certainSince && !inDoubt.contains(!on));
  }

  private void request() {
    sender.send(
        new TableRequest.SetTtlAttribute(table, on ? attribute : null),
        outcome -> {
          if (outcome instanceof TableOutcome.Unknown) {
            inDoubt.add(on);
          }
          if (outcome instanceof TableOutcome.Described described
              && !(on && described.table().updatingTtl())) {
            certainSince = world.nanoTime();
            start();
          } else if (outcome instanceof TableOutcome.Described && random.nextBoolean()) {
            start(); // Turns it off again while it is still being turned on.
          } else if (!sender.isStopping()) {
            within(2, this::request);
          }
        });
  }
}

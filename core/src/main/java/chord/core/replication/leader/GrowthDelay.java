package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.Set;

/**
 * Has groups that are too small wait briefly while new nodes keep appearing. The nodes of a new
 * ring join one after the other, and a group that grew at each would be moved again at the next.
 */
final class GrowthDelay {
  private static final int LONGEST_IN_TIMEOUTS = 4;

  private final Scheduler scheduler;
  private final long calmNanos;
  private final long longestNanos;
  private final Runnable onEnd;
  private Set<NodeId> nodes = Set.of();
  private boolean waiting;
  private long since;
  private long lastArrival;

  GrowthDelay(Scheduler scheduler, Settings settings, Runnable onEnd) {
    this.scheduler = scheduler;
    this.calmNanos = settings.probeTimeout().toNanos() * 3 / 4;
    this.longestNanos = LONGEST_IN_TIMEOUTS * settings.probeTimeout().toNanos();
    this.onEnd = onEnd;
  }

  /** Takes the nodes that are now in this node's successor lists. */
  void noteNodes(Set<NodeId> now) {
    if (!nodes.containsAll(now)) {
      lastArrival = scheduler.nanoTime();
      if (!waiting) {
        waiting = true;
        since = lastArrival;
        endIfDue();
      }
    }
    nodes = now;
  }

  boolean isWaiting() {
    return waiting;
  }

  private void endIfDue() {
    long now = scheduler.nanoTime();
    long left = Math.min(calmNanos - (now - lastArrival), longestNanos - (now - since));
    if (left > 0) {
      scheduler.after(Duration.ofNanos(left), this::endIfDue);
    } else {
      waiting = false;
      onEnd.run();
    }
  }
}

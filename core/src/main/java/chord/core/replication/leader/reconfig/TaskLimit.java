package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.replication.leader.register.Throttle;

/**
 * How many moves and repairs a leader may run at once. While it serves clients that is four, and
 * fewer after {@link Arrivals}. Otherwise it starts at four, and each task that ends quickly makes
 * room for one more: those on small ranges only wait for rounds, which are cheaper side by side.
 */
public final class TaskLimit {
  private static final int USUAL = 4;
  private static final int MOST = 16;

  private final long quickNanos;
  private final Throttle throttle;
  private final Arrivals arrivals;
  private int withoutClients = USUAL;

  public TaskLimit(Settings settings, Throttle throttle, Arrivals arrivals) {
    this.quickNanos = settings.probeTimeout().toNanos();
    this.throttle = throttle;
    this.arrivals = arrivals;
  }

  int get() {
    return throttle.hasClients() ? Math.min(USUAL, arrivals.tasksBesideClients()) : withoutClients;
  }

  void noteSuccess(long tookNanos) {
    withoutClients = tookNanos < quickNanos ? Math.min(MOST, withoutClients + 1) : USUAL;
  }

  /** A task has failed; or none is left, and the next may be of any size. */
  void reset() {
    withoutClients = USUAL;
  }
}

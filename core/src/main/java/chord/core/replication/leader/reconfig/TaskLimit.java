package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.replication.leader.register.Throttle;

/**
 * How many moves and repairs a leader may run at once. While it serves clients that is two, which
 * bounds the pages that a client's round finds ahead of it, and fewer just after {@link Arrivals}.
 * Otherwise it starts at 16 and grows to 32, or fewer if their pages lack room: tasks on small
 * ranges only wait for rounds, which are cheaper side by side. A task that is slow or fails brings
 * it down to four, and each that ends quickly makes room for one more.
 */
public final class TaskLimit {
  private static final int DURING_WARM_UP = 1;
  private static final int BESIDE_CLIENTS = 2;
  private static final int USUAL = 4;
  private static final int MOST = 32;

  /** A task holds its page twice: as it was read, and as it is sent. */
  private static final int PAGES_PER_TASK = 2;

  private final long quickNanos;
  private final int most;
  private final Throttle throttle;
  private final Arrivals arrivals;
  private int withoutClients;

  public TaskLimit(Settings settings, Throttle throttle, Arrivals arrivals) {
    this.quickNanos = settings.probeTimeout().toNanos();
    long withRoom = settings.byteLimit() / settings.pageBytes() / PAGES_PER_TASK;
    this.most = (int) Math.max(USUAL, Math.min(MOST, withRoom));
    this.throttle = throttle;
    this.arrivals = arrivals;
    this.withoutClients = atFirst();
  }

  int get() {
    if (!throttle.hasClients()) {
      return withoutClients;
    } else if (arrivals.haveJustBegun()) {
      return 0;
    }
    return arrivals.warmth() < 1 ? DURING_WARM_UP : BESIDE_CLIENTS;
  }

  /** How many have room for their pages. */
  int most() {
    return most;
  }

  void noteSuccess(long tookNanos) {
    withoutClients = tookNanos < quickNanos ? Math.min(most, withoutClients + 1) : USUAL;
  }

  void noteFailure() {
    withoutClients = USUAL;
  }

  /** No task is left, and the next may be of any size. */
  void reset() {
    withoutClients = Math.min(withoutClients, atFirst());
  }

  private int atFirst() {
    return Math.max(USUAL, most / 2);
  }
}

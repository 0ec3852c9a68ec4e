package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.port.Scheduler;
import chord.core.replication.Span;
import chord.core.replication.leader.register.Throttle;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * How fast a move copies. At full speed its pages are large, and follow each other at once.
 *
 * <p>A client's request waits behind a page on each node that it passes, and after an arrival that
 * takes long: the newcomer's code is not compiled yet, nor is the others' code for moves. So while
 * there are clients, pages then start small with rests in between, and grow to full speed during
 * the {@linkplain Arrivals#warmth warm-up}.
 */
public final class CopyPace {
  /** Full speed is this many pages' records at once, since each costs every store a seek. */
  private static final int BULK_PAGES = 2;

  private static final double SLOWEST = 1.0 / 16;

  private final Scheduler scheduler;
  private final long longestRest;
  private final Throttle throttle;
  private final Arrivals arrivals;

  public CopyPace(Scheduler scheduler, Settings settings, Throttle throttle, Arrivals arrivals) {
    this.scheduler = scheduler;
    this.longestRest = settings.probeTimeout().toNanos();
    this.throttle = throttle;
    this.arrivals = arrivals;
  }

  /** The span, with the size of a page to copy in place of the usual one. */
  Span resize(Span span) {
    double speed = speed();
    return span.withSize(
        (int) Math.ceil(speed * BULK_PAGES * span.records()),
        (int) Math.ceil(speed * span.bytes()));
  }

  /** Starts timing a page, and returns the way to run the next. */
  Consumer<Runnable> page() {
    long began = scheduler.nanoTime();
    return next -> {
      double rest = (1 - speed()) * Math.min(scheduler.nanoTime() - began, longestRest);
      scheduler.after(Duration.ofNanos((long) rest), next);
    };
  }

  /** As a share of full speed. */
  private double speed() {
    return throttle.hasClients() ? StrictMath.pow(SLOWEST, 1 - arrivals.warmth()) : 1;
  }
}

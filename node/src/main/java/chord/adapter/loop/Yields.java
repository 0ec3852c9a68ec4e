package chord.adapter.loop;

import java.util.function.LongSupplier;

/**
 * Lets one thread yield its core for as long as that is cheap.
 *
 * <p>Threads that serve requests hand a core back within microseconds. One that only computes, such
 * as a compiler, a compaction or another program, keeps it for a whole time slice. The kernel would
 * have run a sleeping thread sooner, so beside those a yield doubles each request's latency.
 */
public final class Yields {
  /** About the shortest time slice. */
  static final long SLOW_NANOS = 1_000_000;

  static final long PAUSE_NANOS = 1_000_000_000;

  /** It takes this many quick yields to make up for a slow one. */
  static final int SLOW_WEIGHT = 16;

  /** A garbage collection or a checkpoint slows fewer than this many in a row. */
  static final int MOST_SLOW = 6;

  private final LongSupplier clock;
  private final Runnable giveWay;
  private long pausedAt;
  private int debt;

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on a yield.
  public Yields() {
    this(System::nanoTime, Thread::yield);
  }

  Yields(LongSupplier clock, Runnable giveWay) {
    this.clock = clock;
    this.giveWay = giveWay;
  }

  /** Whether yields have lately been slow, so that a thread with no work should sleep instead. */
  boolean arePaused() {
    if (debt >= MOST_SLOW * SLOW_WEIGHT && clock.getAsLong() - pausedAt >= PAUSE_NANOS) {
      debt = (MOST_SLOW - 1) * SLOW_WEIGHT; // One more slow yield starts the next pause.
    }
    return debt >= MOST_SLOW * SLOW_WEIGHT;
  }

  public void yieldUnlessPaused() {
    if (arePaused()) {
      return;
    }
    long began = clock.getAsLong();
    giveWay.run();
    pausedAt = clock.getAsLong();
    debt = pausedAt - began >= SLOW_NANOS ? debt + SLOW_WEIGHT : Math.max(0, debt - 1);
  }
}

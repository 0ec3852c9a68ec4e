package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.port.Scheduler;
import chord.core.rpc.AllOf;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Makes background work give way to clients.
 *
 * <p>A client's round waits behind all the background rounds that are under way. So their number is
 * limited. The limit shrinks while their latency is far above the best seen, and grows otherwise. A
 * distant replica alone does not shrink it, since distance slows the best too.
 */
public final class Throttle {
  /** So many requests within a probe timeout are more than the ring's own layers send. */
  private static final int STEADY_LOAD = 16;

  private static final int LEAST_WINDOW = 32;
  private static final int WIDEST_WINDOW = 2048;

  private final Scheduler scheduler;
  private final Settings settings;
  private final Queue<LongConsumer> waiting = new ArrayDeque<>(0);
  private long lastRequestAt;
  private int requests;
  private long countedSince;
  private long steadyLoadAt;
  private long nextPageAt;
  private long quickest = Long.MAX_VALUE;
  private double window = LEAST_WINDOW;
  private int running;
  private boolean startDue;

  Throttle(Scheduler scheduler, Settings settings) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.lastRequestAt = scheduler.nanoTime() - settings.probeTimeout().toNanos();
    this.countedSince = lastRequestAt;
    this.steadyLoadAt = lastRequestAt;
    this.nextPageAt = lastRequestAt;
  }

  public void noteRequest() {
    lastRequestAt = scheduler.nanoTime();
    if (++requests == STEADY_LOAD) {
      requests = 0;
      steadyLoadAt = countedSince;
      countedSince = lastRequestAt;
    }
  }

  /** Whether the last full count of requests began less than a probe timeout ago. */
  public boolean isBusy() {
    return scheduler.nanoTime() - steadyLoadAt < settings.probeTimeout().toNanos();
  }

  /** Whether a client's request has come within a probe timeout. */
  public boolean hasClients() {
    return scheduler.nanoTime() - lastRequestAt < settings.probeTimeout().toNanos();
  }

  /**
   * Starts timing a page of background work, and returns the way to run the next. While clients are
   * being served, that waits for as long as this page took. The pages that this leader times here
   * also take turns, so that a client's round finds at most one of them ahead of it.
   */
  public Consumer<Runnable> page() {
    long began = scheduler.nanoTime();
    return next -> {
      long now = scheduler.nanoTime();
      long took = Math.min(now - began, settings.probeTimeout().toNanos());
      boolean busy = began - lastRequestAt <= longestTurn();
      scheduler.after(Duration.ofNanos(busy ? bookTurn(now + took, took) - now : 0), next);
    };
  }

  private long bookTurn(long earliest, long pageTime) {
    long start = nextPageAt - earliest > 0 ? nextPageAt : earliest;
    nextPageAt = start + Math.min(2 * pageTime, longestTurn());
    return start;
  }

  /** A page that takes longer mostly waits for distant members, and others may run meanwhile. */
  private long longestTurn() {
    return settings.probeTimeout().toNanos() / 10;
  }

  /** Makes each run of the step wait until the window has room. */
  <T> AllOf.Step<T> limit(AllOf.Step<T> step) {
    return (item, succeeded, failed) -> {
      waiting.add(began -> step.run(item, () -> end(began, succeeded), () -> end(began, failed)));
      startSoon();
    };
  }

  private void startSoon() {
    if (!startDue) {
      startDue = true;
      scheduler.execute(this::start);
    }
  }

  private void start() {
    startDue = false;
    long now = scheduler.nanoTime();
    double limit = hasClients() ? window : WIDEST_WINDOW;
    while (running < limit && !waiting.isEmpty()) {
      running++;
      waiting.remove().accept(now);
    }
  }

  private void end(long began, Runnable then) {
    long took = scheduler.nanoTime() - began;
    quickest = Math.min(quickest, took);
    // Over one window's worth of keys, this grows it by an eighth or halves it.
    double step = took <= 2 * quickest + settings.moment().toNanos() ? 0.125 : -0.5;
    window = Math.max(LEAST_WINDOW, Math.min(WIDEST_WINDOW, window + step));
    running--;
    if (!waiting.isEmpty()) {
      startSoon();
    } else if (running == 0) {
      quickest = Long.MAX_VALUE; // The next work may be for members that are further away.
    }
    then.run();
  }
}

package chord.core.ring;

import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs numbered chores on one timer: soon after a change, then ever more rarely. */
public final class Timetable {
  private static final int GROWTH = 4;
  private static final int STEPS = 2;

  private final Scheduler scheduler;
  private final long soon;
  private final long longest;
  private final Consumer<List<Integer>> run;
  private final long[] due;
  private final int[] hurried;
  private Scheduler.@Nullable Timer timer;
  private long wakeAt;
  private boolean stopped;

  /** Hands {@code run} the chores that are due together. All start out hurried. */
  public Timetable(
      Scheduler scheduler,
      int chores,
      Duration soon,
      Duration longest,
      Consumer<List<Integer>> run) {
    this.scheduler = scheduler;
    this.soon = soon.toNanos();
    this.longest = longest.toNanos();
    this.run = run;
    this.due = new long[chores];
    this.hurried = new int[chores];
    Arrays.fill(due, scheduler.nanoTime() + this.soon);
    Arrays.fill(hurried, STEPS);
    wakeBy(due[0]);
  }

  public void hurry(int chore) {
    hurried[chore] = STEPS;
    due[chore] = Math.min(due[chore], scheduler.nanoTime() + soon);
    wakeBy(due[chore]);
  }

  public void stop() {
    stopped = true;
    if (timer != null) {
      timer.cancel();
    }
  }

  private void wakeBy(long time) {
    if (stopped || (timer != null && wakeAt <= time)) {
      return;
    }
    if (timer != null) {
      timer.cancel();
    }
    wakeAt = time;
    timer = scheduler.after(Duration.ofNanos(Math.max(0, time - scheduler.nanoTime())), this::wake);
  }

  private void wake() {
    timer = null;
    long now = Math.max(wakeAt, scheduler.nanoTime());
    long next = Long.MAX_VALUE;
    List<Integer> ready = new ArrayList<>();
    for (int chore = 0; chore < due.length; chore++) {
      if (due[chore] <= now) {
        ready.add(chore);
        long pause = Math.max(1, longest / (long) Math.pow(GROWTH, hurried[chore]));
        hurried[chore] = Math.max(0, hurried[chore] - 1);
        // Rounding to a multiple of the pause makes idle chores fall due together, in one batch.
        due[chore] = now - Math.floorMod(now, pause) + pause;
      }
      next = Math.min(next, due[chore]);
    }
    wakeBy(next);
    run.accept(ready);
  }
}

package chord.adapter.loop;

import chord.core.port.Scheduler.Timer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The long timers of a {@link Loop}. Nearly all of them are timeouts, which are cancelled within
 * milliseconds. So they first wait in a plain list, and only those that outlast it enter the loop's
 * priority queue. The list is emptied when it is long, or when its earliest timer is due.
 *
 * <p>After a pause, overdue timers may run in any order. The class and its timers belong to the
 * loop's thread.
 */
final class Timeouts {
  /** The loop's own timers. */
  interface Queue {
    Timer at(long nanoTime, Runnable task);
  }

  private static final int MOST_LISTED = 512;

  private final Queue queue;
  private final List<Timeout> listed = new ArrayList<>();
  private @Nullable Timer alarm;
  private long alarmAt;

  Timeouts(Queue queue) {
    this.queue = queue;
  }

  /** Runs the task when {@link System#nanoTime} has reached this. */
  Timer at(long nanoTime, Runnable task) {
    if (listed.size() >= MOST_LISTED) {
      enqueueAll();
    }
    if (alarm == null || nanoTime - alarmAt < 0) {
      cancelAlarm();
      alarm = queue.at(nanoTime, this::enqueueAll);
      alarmAt = nanoTime;
    }
    Timeout timeout = new Timeout(nanoTime, task);
    listed.add(timeout);
    return timeout;
  }

  private void enqueueAll() {
    cancelAlarm();
    for (Timeout timeout : listed) {
      if (timeout.task != null) {
        timeout.queued = queue.at(timeout.due, timeout.task);
        timeout.task = null;
      }
    }
    listed.clear();
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel();
      alarm = null;
    }
  }

  private static final class Timeout implements Timer {
    final long due;
    @Nullable Runnable task;
    @Nullable Timer queued;

    Timeout(long due, Runnable task) {
      this.due = due;
      this.task = task;
    }

    @Override
    public void cancel() {
      task = null;
      if (queued != null) {
        queued.cancel();
      }
    }
  }
}

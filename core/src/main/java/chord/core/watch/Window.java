package chord.core.watch;

import chord.core.Settings;
import chord.core.port.Scheduler;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs the lookups and reads of a node's watches in turn, a bounded number and size at a time. A
 * failover sends thousands of watches to read at once, which must not crowd out other requests.
 */
final class Window {
  private static final int MAX_DOUBLINGS = 8;

  private final Scheduler scheduler;
  private final Settings settings;
  private final Set<Turn> waiting = new LinkedHashSet<>();
  private int running;
  private long runningBytes;
  private boolean startDue;

  Window(Scheduler scheduler, Settings settings) {
    this.scheduler = scheduler;
    this.settings = settings;
  }

  /**
   * Queues work that may fetch this many bytes, after a pause that doubles with each failure, up to
   * about a probe timeout. It never runs inline, and must run the task that it is given when done.
   */
  Turn add(int failures, int bytes, Consumer<Runnable> work) {
    Turn turn = new Turn(bytes, work);
    if (failures == 0) {
      turn.queue();
    } else {
      Duration pause = settings.moment().multipliedBy(1L << Math.min(failures - 1, MAX_DOUBLINGS));
      turn.pause = scheduler.after(pause, turn::queue);
    }
    return turn;
  }

  private void startSoon() {
    if (!startDue && !waiting.isEmpty()) {
      startDue = true;
      scheduler.execute(this::start);
    }
  }

  private void start() {
    startDue = false;
    while (!waiting.isEmpty() && running < settings.batchLimit()) {
      Turn next = waiting.iterator().next();
      if (running > 0 && runningBytes + next.bytes > settings.byteLimit() / 8) {
        return;
      }
      waiting.remove(next);
      running++;
      runningBytes += next.bytes;
      next.work.accept(next::end);
    }
  }

  /** One piece of work. */
  final class Turn {
    private final int bytes;
    private final Consumer<Runnable> work;
    private Scheduler.@Nullable Timer pause;

    private Turn(int bytes, Consumer<Runnable> work) {
      this.bytes = bytes;
      this.work = work;
    }

    /** Keeps it from starting. Work that has started runs to its end. */
    void cancel() {
      if (pause != null) {
        pause.cancel();
      }
      waiting.remove(this);
    }

    private void queue() {
      waiting.add(this);
      startSoon();
    }

    private void end() {
      running--;
      runningBytes -= bytes;
      startSoon();
    }
  }
}

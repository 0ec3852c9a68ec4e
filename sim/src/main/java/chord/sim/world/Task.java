package chord.sim.world;

import chord.core.port.Scheduler;
import org.jspecify.annotations.Nullable;

/** One event. Cancelling lets go of its action and leaves an empty shell in the queue. */
final class Task implements Scheduler.Timer {
  final long sequence;

  /** The process that runs it, or null for the simulator's own events. */
  final @Nullable Host host;

  private @Nullable Runnable action;

  Task(long sequence, @Nullable Host host, Runnable action) {
    this.sequence = sequence;
    this.host = host;
    this.action = action;
  }

  boolean isLive() {
    return action != null && (host == null || host.isAlive());
  }

  void run() {
    Runnable once = action;
    action = null;
    if (once != null) {
      once.run();
    }
  }

  @Override
  public void cancel() {
    action = null;
  }
}

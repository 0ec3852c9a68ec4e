package chord.core.port;

import java.time.Duration;

/**
 * The node's event loop and clocks. It runs one task at a time, never inside the call that
 * scheduled it.
 */
public interface Scheduler {
  /** A task that waits for its time. */
  interface Timer {
    /** The task will not run after this. Does nothing if it has run already. */
    void cancel();
  }

  /** Nanoseconds since an origin that is this process's own. Never goes back, but may jump. */
  long nanoTime();

  /**
   * Milliseconds since 1970, as this machine believes. It may jump either way. Deadlines go by the
   * ring's clock, which corrects it.
   */
  long wallMillis();

  /** Runs the task as soon as those that its thread handed to this method before it have run. */
  void execute(Runnable task);

  Timer after(Duration delay, Runnable task);
}

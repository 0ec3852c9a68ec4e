package chord.sim.world;

import chord.core.port.Envelope;
import chord.core.port.Scheduler;
import org.jspecify.annotations.Nullable;

/** One event. Cancelling lets go of its action and leaves an empty shell in the queue. */
final class Task implements Scheduler.Timer {
  final long sequence;

  /** The process that runs it, or null for the simulator's own events. */
  final @Nullable Host host;

  private @Nullable Runnable action;

  /** What the host receives, in place of an action. Most events are of this kind. */
  private final @Nullable Envelope envelope;

  Task(long sequence, @Nullable Host host, Runnable action) {
    this.sequence = sequence;
    this.host = host;
    this.action = action;
    this.envelope = null;
  }

  Task(long sequence, Host host, Envelope envelope) {
    this.sequence = sequence;
    this.host = host;
    this.envelope = envelope;
  }

  /** Reads what running it will read first, to bring that into the cache. The sum means nothing. */
  int prefetch() {
    if (host == null || envelope == null) {
      return host != null && host.isAlive() ? 1 : 0;
    }
    return host.prefetch() + envelope.from().id().hashCode() + envelope.from().address().hashCode();
  }

  boolean isLive() {
    return (action != null || envelope != null) && (host == null || host.isAlive());
  }

  void run() {
    Runnable once = action;
    action = null;
    if (once != null) {
      once.run();
    } else if (host != null && envelope != null) {
      host.receive(envelope);
    }
  }

  @Override
  public void cancel() {
    action = null;
  }
}

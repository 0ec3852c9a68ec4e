package chord.core.transaction;

import chord.core.Settings;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;

/**
 * Notices when this process has been frozen for about as long as a token is kept. A request that
 * waited in its sockets meanwhile may have been repeated through another node, committed and
 * forgotten, and must not run now.
 */
final class LongPauses {
  static final CommandOutcome REFUSAL =
      new CommandOutcome.Unavailable("the node has just woken from a long pause");

  private static final long LONG_NANOS = Transaction.TOKEN_LIFETIME.toNanos() / 4;

  private final Scheduler scheduler;
  private final Settings settings;
  private long lastTick;
  private long ticks;
  private boolean draining;

  LongPauses(Scheduler scheduler, Settings settings) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.lastTick = scheduler.nanoTime();
    scheduler.after(settings.probeTimeout(), this::tick);
  }

  /** Whether the transaction has a token, and may have been sent before such a pause. */
  boolean mayBeStale(Transaction transaction) {
    return transaction.token() != null && (draining || isOverdue());
  }

  /** How long this process has surely run. It counts ticks, so no jump of a clock adds to it. */
  long awakeNanos() {
    return ticks * settings.probeTimeout().toNanos();
  }

  private boolean isOverdue() {
    return scheduler.nanoTime() - lastTick > LONG_NANOS;
  }

  private void tick() {
    ticks++;
    if (isOverdue()) {
      draining = true;
      scheduler.after(settings.roundTimeout(), () -> draining = false);
    }
    lastTick = scheduler.nanoTime();
    scheduler.after(settings.probeTimeout(), this::tick);
  }
}

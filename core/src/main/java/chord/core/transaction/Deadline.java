package chord.core.transaction;

import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Recipient;
import chord.core.table.leader.CommandSender;
import java.time.Duration;
import java.util.function.Consumer;

/** The time that one transaction has at its coordinator, and the way to send commands within it. */
final class Deadline {
  private final Scheduler scheduler;
  private final CommandSender.Router router;
  private final long began;
  private final long end;

  Deadline(Scheduler scheduler, CommandSender.Router router, Duration timeout) {
    this.scheduler = scheduler;
    this.router = router;
    this.began = scheduler.nanoTime();
    this.end = began + timeout.toNanos();
  }

  /** The time that is left, or the given one if that is shorter. */
  Duration left(Duration most) {
    return Duration.ofNanos(Math.max(0, Math.min(most.toNanos(), end - scheduler.nanoTime())));
  }

  Duration age() {
    return Duration.ofNanos(scheduler.nanoTime() - began);
  }

  boolean hasPassed() {
    return end - scheduler.nanoTime() <= 0;
  }

  /** Runs the task after the pause, or when the time is up if that is sooner. */
  void after(Duration pause, Runnable task) {
    scheduler.after(left(pause), task);
  }

  /** Gives the command at most this long. Never answers inline. */
  void send(Command command, Duration most, Consumer<CommandOutcome> done) {
    if (hasPassed()) {
      scheduler.execute(() -> done.accept(new CommandOutcome.Conflict()));
    } else {
      router.send(command, left(most), Recipient.ANY, done);
    }
  }
}

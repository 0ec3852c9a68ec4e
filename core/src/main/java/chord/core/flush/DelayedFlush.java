package chord.core.flush;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.leader.LeaderApi;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the {@link FlushSchedule} while this node leads its key. It reads the schedule after
 * each takeover and each write, so a ring with no flush pending sends nothing for it.
 */
public final class DelayedFlush {
  /** A timer cannot follow a jump of the clock, so a long wait is cut into parts. */
  private static final int LONGEST_WAIT_IN_TIMEOUTS = 10;

  private final Ports ports;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final RingClock clock;
  private final BiConsumer<Command, Consumer<CommandOutcome>> ring;
  private Scheduler.@Nullable Timer timer;
  private @Nullable FlushPass due;
  private boolean busy;
  private boolean changedMeanwhile;

  /** {@code ring} carries out a command. It must answer once, and never inline. */
  public DelayedFlush(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      RingClock clock,
      BiConsumer<Command, Consumer<CommandOutcome>> ring) {
    this.ports = ports;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.clock = clock;
    this.ring = ring;
    leaderApi.watch(FlushSchedule.KEY, this::onChange);
  }

  private void onChange() {
    if (busy) {
      changedMeanwhile = true;
    } else {
      readAfter(Duration.ZERO);
    }
  }

  private void readAfter(Duration pause) {
    if (timer != null) {
      timer.cancel();
    }
    busy = false;
    timer = ports.scheduler().after(changedMeanwhile ? Duration.ZERO : pause, this::read);
  }

  private void read() {
    changedMeanwhile = false;
    busy = leaderApi.leads(FlushSchedule.KEY.point());
    if (busy) {
      FlushSchedule.read(ring, this::follow, failure -> retry());
    }
  }

  private void follow(FlushSchedule schedule) {
    if (schedule.deadlines().isEmpty()) {
      busy = false;
      if (changedMeanwhile) {
        read();
      }
      return;
    }
    long deadline = schedule.deadlines().get(0);
    if (due != null && due.deadline() == deadline) {
      due.run(result -> afterPass(result, schedule));
    } else if (clock.judge(deadline) == RingClock.Verdict.PASSED) {
      // Only a read that starts after the deadline shows that the flush was not replaced in time.
      due = new FlushPass(ring, settings, deadline);
      read();
    } else {
      due = null;
      readAfter(waitFor(deadline));
    }
  }

  private Duration waitFor(long deadline) {
    long probe = settings.probeTimeout().toMillis();
    long left = deadline - clock.now().orElse(deadline - probe);
    return Duration.ofMillis(Math.max(0, Math.min(left, LONGEST_WAIT_IN_TIMEOUTS * probe)))
        .plus(settings.moment());
  }

  private void afterPass(FlushResult result, FlushSchedule schedule) {
    if (result instanceof FlushResult.Failed failed) {
      ports.events().report(Event.FLUSH_RETRY, failed.outcome());
      retry();
      return;
    }
    ring.accept(
        schedule.withoutFirst(),
        outcome -> {
          if (outcome instanceof CommandOutcome.Written) {
            due = null;
            ports.events().report(Event.FLUSH, schedule.deadlines().get(0));
          }
          retry();
        });
  }

  private void retry() {
    readAfter(settings.roundTimeout());
  }
}

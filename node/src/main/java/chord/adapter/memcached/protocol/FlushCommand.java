package chord.adapter.memcached.protocol;

import chord.adapter.memcached.protocol.Stats.Counter;
import chord.core.clock.RingClock;
import chord.core.flush.FlushPass;
import chord.core.flush.FlushResult;
import chord.core.flush.FlushSchedule;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Ttl;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Serves flush_all. A delayed one is stored in the ring, which carries it out. An immediate one is
 * a {@link FlushPass} from this node. One pass runs at a time, and all who ask meanwhile share the
 * next.
 */
public final class FlushCommand {
  private final BiConsumer<Command, Consumer<CommandOutcome>> ring;
  private final TimeSource time;
  private final Stats stats;

  /** Those who wait for the next pass. Each is told why it failed, if it did. */
  private List<Consumer<Optional<String>>> waiting = new ArrayList<>();

  private boolean passing;

  public FlushCommand(
      BiConsumer<Command, Consumer<CommandOutcome>> ring, TimeSource time, Stats stats) {
    this.ring = ring;
    this.time = time;
    this.stats = stats;
  }

  /**
   * A time that has come is answered after the pass, and a later one once it is stored. As in
   * memcached, each flush replaces a delayed one.
   *
   * @param when 0 for now, a {@link Ttl}, or a date
   */
  MemcachedRequest request(
      long when,
      MemcachedReply success,
      Function<String, MemcachedReply> formatFailure,
      Function<CommandOutcome, MemcachedReply> formatDenial) {
    return new MemcachedRequest.Barrier(
        MemcachedRequest.Scope.EVERY_KEY,
        formatDenial,
        done -> {
          stats.count(Counter.CMD_FLUSH);
          time.afterCheck(
              () ->
                  flushAt(when, reason -> done.accept(reason.map(formatFailure).orElse(success))));
        });
  }

  private void flushAt(long when, Consumer<Optional<String>> done) {
    OptionalLong known = time.now();
    if (known.isEmpty() && (Ttl.is(when) || when > LineTokens.LONG_AGO)) {
      done.accept(Optional.of(RingClock.CUT_OFF));
      return;
    }
    long now = known.orElse(LineTokens.LONG_AGO);
    long deadline = Ttl.deadline(when, now);
    boolean delayed = deadline > now;
    if (delayed && time.isDisputed()) {
      // Items bear the later clock's time and deadlines the earlier's, so the flush would miss
      // them.
      done.accept(Optional.of("unavailable: the ring's clocks disagree, so no flush can be timed"));
      return;
    }
    FlushSchedule.replace(
        ring,
        now,
        delayed ? OptionalLong.of(deadline) : OptionalLong.empty(),
        result -> {
          if (result instanceof FlushResult.Failed failed) {
            CommandOutcome outcome = failed.outcome();
            done.accept(
                Optional.of(delayed ? MemcachedReply.reasonOf(outcome) : incomplete(outcome)));
          } else if (delayed) {
            done.accept(Optional.empty());
          } else {
            waiting.add(done);
            startPass();
          }
        });
  }

  private void startPass() {
    if (passing || waiting.isEmpty()) {
      return;
    }
    List<Consumer<Optional<String>>> served = waiting;
    waiting = new ArrayList<>();
    passing = true;
    FlushPass.ofAll(ring)
        .run(
            result -> {
              Optional<String> reason =
                  result instanceof FlushResult.Failed stopped
                      ? Optional.of(incomplete(stopped.outcome()))
                      : Optional.empty();
              served.forEach(done -> done.accept(reason));
              passing = false;
              startPass();
            });
  }

  private static String incomplete(CommandOutcome outcome) {
    return "flush incomplete, " + MemcachedReply.reasonOf(outcome);
  }
}

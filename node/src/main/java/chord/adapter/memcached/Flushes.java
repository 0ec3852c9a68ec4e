package chord.adapter.memcached;

import chord.adapter.memcached.Stats.Counter;
import chord.core.clock.RingClock;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome;
import chord.core.replication.Ttl;
import chord.proto.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out flush_all: a pass over the whole ring that deletes each key last written through this
 * protocol. The key's leader tests that as it deletes, so a key that another protocol has just
 * taken over is spared, and one that a cache client has just appended to is not.
 *
 * <p>One pass runs at a time, and all who ask meanwhile share the next.
 */
final class Flushes {
  private static final Logger LOG = LoggerFactory.getLogger(Flushes.class);
  private static final Key START = Key.firstAt(Point.ZERO);
  private static final Duration RETRY = Duration.ofSeconds(5);

  private final BiConsumer<Command, Consumer<Outcome>> ring;
  private final Scheduler scheduler;
  private final TimeSource time;
  private final Stats stats;

  /** Those who wait for the pass under way. Each is told why it failed, if it did. */
  private List<Consumer<Optional<String>>> served = List.of();

  private List<Consumer<Optional<String>>> waiting = new ArrayList<>();
  private Scheduler.@Nullable Timer delayed;
  private int deleting;
  private @Nullable Outcome failure;
  private Key waitingFrom = START;

  /** Where the page in hand starts. All before it has been flushed. */
  private Key reached = START;

  Flushes(
      BiConsumer<Command, Consumer<Outcome>> ring,
      Scheduler scheduler,
      TimeSource time,
      Stats stats) {
    this.ring = ring;
    this.scheduler = scheduler;
    this.time = time;
    this.stats = stats;
  }

  /**
   * A time that has come is answered after the pass, and a later one at once. As in memcached, each
   * flush replaces a delayed one.
   *
   * @param when 0 for now, a {@link Ttl}, or a date
   */
  Request request(long when, Reply success, Function<String, Reply> wordFailure) {
    return new Request.Alone(
        done -> {
          stats.count(Counter.CMD_FLUSH);
          flushAt(when, reason -> done.accept(reason.map(wordFailure).orElse(success)));
        });
  }

  private void flushAt(long when, Consumer<Optional<String>> done) {
    if (when <= Words.LONG_AGO) {
      flushIn(Ttl.is(when) ? Ttl.deadline(when, 0) : 0, done);
      return;
    }
    time.afterCheck(
        () ->
            time.now()
                .ifPresentOrElse(
                    now -> flushIn(when - now, done),
                    () -> done.accept(Optional.of(RingClock.CUT_OFF))));
  }

  private void flushIn(long delay, Consumer<Optional<String>> done) {
    if (delayed != null) {
      delayed.cancel();
      delayed = null;
    }
    if (delay <= 0) {
      flush(START, done);
    } else {
      flushAfter(Duration.ofMillis(Math.min(delay, Limits.MAX_TTL.toMillis())), START);
      done.accept(Optional.empty());
    }
  }

  void close() {
    if (delayed != null) {
      delayed.cancel();
      LOG.warn("a delayed flush_all has not run, and is forgotten");
    }
  }

  /**
   * Its client has been told OK, so it is tried until it succeeds or is replaced. Each try goes on
   * where the last one failed, or it would delete new items again and again.
   */
  private void flushAfter(Duration delay, Key from) {
    delayed = scheduler.after(delay, () -> flushDelayed(from));
  }

  private void flushDelayed(Key from) {
    Scheduler.Timer own = delayed;
    flush(
        from,
        reason -> {
          if (!Objects.equals(own, delayed)) {
            return;
          }
          delayed = null;
          if (reason.isPresent()) {
            LOG.warn("a delayed flush_all will be tried again: {}", Reply.brief(reason.get()));
            flushAfter(RETRY, reached.compareTo(from) > 0 ? reached : from);
          }
        });
  }

  private void flush(Key from, Consumer<Optional<String>> done) {
    waitingFrom = waiting.isEmpty() || from.compareTo(waitingFrom) < 0 ? from : waitingFrom;
    waiting.add(done);
    if (served.isEmpty()) {
      startPass();
    }
  }

  private void startPass() {
    served = waiting;
    waiting = new ArrayList<>();
    failure = null;
    list(waitingFrom);
  }

  private void list(Key from) {
    reached = from;
    ring.accept(
        new Command.ListFrom(from, Bytes.EMPTY),
        outcome -> {
          if (outcome instanceof Outcome.Listing page) {
            delete(page.records(), page.next());
          } else {
            failure = outcome;
            goOn(null);
          }
        });
  }

  private void delete(List<KeyRecord> records, @Nullable Key next) {
    List<KeyRecord> ours = records.stream().filter(Storage.OURS::holdsFor).toList();
    deleting = ours.size();
    for (KeyRecord record : ours) {
      ring.accept(Storage.evict(record.key()), outcome -> onDeleted(outcome, next));
    }
    if (ours.isEmpty()) {
      goOn(next);
    }
  }

  private void onDeleted(Outcome outcome, @Nullable Key next) {
    if (!(outcome instanceof Outcome.Written || outcome instanceof Outcome.Mismatch)) {
      failure = outcome;
    }
    if (--deleting == 0) {
      goOn(next);
    }
  }

  private void goOn(@Nullable Key next) {
    if (next != null && failure == null) {
      list(next);
      return;
    }
    Optional<String> reason =
        Optional.ofNullable(failure).map(outcome -> "flush incomplete, " + Reply.reasonOf(outcome));
    served.forEach(done -> done.accept(reason));
    served = List.of();
    if (!waiting.isEmpty()) {
      startPass();
    }
  }
}

package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.replication.Group;
import chord.core.replication.Invariants;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.rpc.RpcMessage.Ack;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rule 8: reads a key from a quorum, and makes sure that no later read can miss what it found. The
 * key is then <em>settled</em>. This is ABD's read with its write-back. The caller must have the
 * key locked.
 *
 * <p>A record that no majority holds is written again under a fresh stamp rather than copied as it
 * is. Otherwise another half-written record, with a higher stamp, could surface later.
 *
 * <p>Rule 13: an expired record is deleted before anyone hears that it is gone, so that no leader
 * with a slower clock can bring it back. A record with an intent expires only once that is
 * resolved.
 */
final class QuorumRead {
  /** How a read ended. */
  sealed interface Result {}

  /** The key has this record, or none. */
  record Settled(@Nullable KeyRecord record) implements Result {}

  /** The value is too large for the asker, or for the budget. */
  record Oversized(Message refusal) implements Result {}

  /** No quorum answered, or the record's deadline cannot be judged yet. */
  record Unsettled() implements Result {}

  private final Rounds rounds;
  private final QuorumWrite writes;
  private final MemberHealth health;
  private final Expiry expiry;
  private final KnownIntents intents;
  private final Events events;
  private final Settings settings;
  private final ReadBudget budget;

  QuorumRead(
      Rounds rounds,
      QuorumWrite writes,
      MemberHealth health,
      Expiry expiry,
      KnownIntents intents,
      Events events,
      Settings settings,
      ReadBudget budget) {
    this.rounds = rounds;
    this.writes = writes;
    this.health = health;
    this.expiry = expiry;
    this.intents = intents;
    this.events = events;
    this.settings = settings;
    this.budget = budget;
  }

  /** The room for one value, for an asker who takes at most this many bytes. */
  SizedRead size(int limit) {
    return new SizedRead(budget, settings, 1, limit);
  }

  /** Leaves the record on a quorum, and on every member in {@code including}. */
  void settle(LedRange led, Key key, List<Peer> including, SizedRead sized, Consumer<Result> done) {
    Reading reading = new Reading(led, key, including, sized, done);
    Peer source = health.source(health.answering(led.group().old()));
    sized.start(() -> reading.read(source, reading::isEnough), reading::refuse);
  }

  private final class Reading {
    private final LedRange led;
    private final Key key;
    private final List<Peer> including;
    private final SizedRead sized;
    private final Consumer<Result> done;

    Reading(LedRange led, Key key, List<Peer> including, SizedRead sized, Consumer<Result> done) {
      this.led = led;
      this.key = key;
      this.including = including;
      this.sized = sized;
      this.done = done;
    }

    boolean isEnough(List<Peer> peers) {
      return led.group().isQuorum(peers, including);
    }

    /** Only the source is asked for a large value; the others send just its stamp. */
    void read(Peer source, Predicate<List<Peer>> goal) {
      rounds.read(
          led,
          key.point(),
          new QuorumTracker<>(led.group().members(), goal),
          peer -> new Read(led.term(), key, source.is(peer) ? sized.limit() : settings.smallRead()),
          this::onRead);
    }

    private void onRead(QuorumTracker<Held> tracker) {
      NewestRecord newest = NewestRecord.among(tracker);
      KeyRecord record = newest.record();
      if (!tracker.isReached() || record == null) {
        end(tracker, null);
        return;
      }
      Invariants.check(isEnough(tracker.accepted()), "rule 8: a read hears from a quorum");
      Verdict deadline = record.intent() == null ? expiry.judge(record) : Verdict.AHEAD;
      if (deadline == Verdict.UNKNOWN) {
        done.accept(new Unsettled());
      } else if (deadline == Verdict.PASSED) {
        events.report(Event.EXPIRY, key.point());
        write(KeyRecord.of(key, led.wonBallot().nextStamp(), null));
      } else if (!newest.isWhole()) {
        // This time the round waits for a member that has the value.
        Peer source = health.source(newest.holders());
        Predicate<List<Peer>> goal = peers -> isEnough(peers) && source.isAmong(peers);
        sized.retry(newest.omittedBytes(), () -> read(source, goal), this::refuse);
      } else {
        Invariants.check(deadline == Verdict.AHEAD, "rule 13: no expired record is kept");
        keep(record, newest.holders(), tracker);
      }
    }

    private void keep(KeyRecord record, List<Peer> holders, QuorumTracker<Held> read) {
      if (isEnough(holders)) {
        end(read, record);
      } else if (Group.isMajority(led.group().old(), holders)) {
        writeBack(record, holders);
      } else {
        events.report(Event.RESTAMP, key.point());
        write(record.restamped(led.wonBallot().nextStamp()));
      }
    }

    private void write(KeyRecord record) {
      writes.write(led, record, including, last -> end(last, record));
    }

    private void writeBack(KeyRecord record, List<Peer> holders) {
      QuorumTracker<Ack> tracker =
          new QuorumTracker<>(
              Group.without(led.group().members(), holders),
              copied -> isEnough(Stream.concat(holders.stream(), copied.stream()).toList()));
      rounds.change(led, key, tracker, Write.of(led.term(), record), last -> end(last, record));
    }

    private void end(QuorumTracker<?> last, @Nullable KeyRecord record) {
      sized.noteAnswer(record == null ? 0 : record.valueBytes());
      if (last.isReached()) {
        intents.established(key, record);
      }
      done.accept(last.isReached() ? new Settled(record) : new Unsettled());
    }

    void refuse(Message refusal) {
      done.accept(new Oversized(refusal));
    }
  }
}

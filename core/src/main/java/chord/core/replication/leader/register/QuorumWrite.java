package chord.core.replication.leader.register;

import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.CommandOutcome.Unknown;
import chord.core.replication.Invariants;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.RollCall;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.quorum.SharedWrites;
import chord.core.rpc.RpcMessage.Ack;
import java.util.List;
import java.util.function.Consumer;

/**
 * Rule 7: sends a record under a fresh stamp to every member, and waits for a quorum. The caller
 * must have the key locked.
 *
 * <p>A write that ends in doubt ends the term. Otherwise a copy still on its way could complete a
 * quorum after a later write had been based on the key without it, and both could be read.
 */
final class QuorumWrite {
  private final Rounds rounds;
  private final SharedWrites shared;
  private final Leadership leadership;
  private final MemberHealth health;
  private final RepairBacklog backlog;
  private final ReadCache cache;
  private final KnownIntents intents;
  private final EmptySpanTracker emptySpans;
  private Consumer<KeyRecord> onEstablished = record -> {};

  QuorumWrite(
      Rounds rounds,
      SharedWrites shared,
      Leadership leadership,
      MemberHealth health,
      RepairBacklog backlog,
      ReadCache cache,
      KnownIntents intents,
      EmptySpanTracker emptySpans) {
    this.rounds = rounds;
    this.shared = shared;
    this.leadership = leadership;
    this.health = health;
    this.backlog = backlog;
    this.cache = cache;
    this.intents = intents;
    this.emptySpans = emptySpans;
  }

  /** See {@link Registers#onEstablished}. */
  void onEstablished(Consumer<KeyRecord> listener) {
    onEstablished = listener;
  }

  /** Whether a member that answers was full when last heard, so a value needs {@link #findFull}. */
  boolean mayLackRoom(LedRange led) {
    return !lastFull(led).isEmpty();
  }

  /**
   * Asks the members that were full again, and hands over those that still are. The leader refuses
   * new values itself: if replicas did, a write could land on a minority, and a read would then
   * have to write it back to stores that are full.
   */
  void findFull(LedRange led, Consumer<List<Peer>> done) {
    rounds.ask(
        QuorumTracker.all(lastFull(led)),
        new RollCall(),
        tracker -> {
          tracker.forEach((peer, answer) -> health.noteFull(peer, answer.full()));
          done.accept(health.full(tracker.accepted()));
        });
  }

  /** Writes on any quorum. See also {@link #failure}. */
  void write(LedRange led, KeyRecord record, Consumer<QuorumTracker<Ack>> done) {
    write(led, record, List.of(), done);
  }

  /**
   * Writes on a quorum that includes these members. Only a pass or a move names any, and it sees to
   * the record's purge or expiry itself.
   */
  void write(
      LedRange led, KeyRecord record, List<Peer> including, Consumer<QuorumTracker<Ack>> done) {
    Invariants.check(
        record.stamp().isOf(led.term().ballot()),
        "rule 7: a write has a stamp of its term's ballot");
    cache.drop(record.key());
    intents.beforeWrite(record);
    emptySpans.beforeWrite(record);
    Consumer<QuorumTracker<Ack>> onEnded =
        tracker -> {
          // A round that waits for certain members can fail though it has a quorum.
          boolean onQuorum = tracker.isReached() || led.group().isQuorum(tracker.accepted());
          emptySpans.afterWrite(led, record, onQuorum);
          if (onQuorum) {
            intents.established(record.key(), record);
            if (record.intent() == null) {
              onEstablished.accept(record);
            }
          } else if (!tracker.hadNoEffect()) {
            leadership.drop(led);
          }
          // A read's write counts too, since it may have found what no pass has met.
          if (including.isEmpty()) {
            backlog.noteExpiring(led.range(), record);
          }
          done.accept(tracker);
        };
    shared.write(led, record, including, onEnded);
  }

  /**
   * The answer to a write with no quorum. One that may have reached a replica must not be rerun.
   */
  Message failure(LedRange led, QuorumTracker<Ack> tracker) {
    return tracker.hadNoEffect()
        ? health.notLeader(led.group())
        : new Unknown("the write was not confirmed by " + Peer.names(tracker.absent()));
  }

  private List<Peer> lastFull(LedRange led) {
    return health.answering(health.full(led.group().members()));
  }
}

package chord.core.replication.leader.reconfig;

import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.replication.Invariants;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Remove;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.register.Expiry;
import chord.core.replication.leader.register.Registers;
import chord.core.rpc.AllOf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Rule 12: removes tombstones, or records that a layer is done with, from every member.
 *
 * <p>Once every member has the tombstone, none has an older record that could come back. Once every
 * member has then installed a newer term, no older write that is still on its way can land.
 */
public final class Purge {
  private final Rounds rounds;
  private final Registers registers;
  private final RepairBacklog backlog;
  private final Events events;

  public Purge(Rounds rounds, Registers registers, RepairBacklog backlog, Events events) {
    this.rounds = rounds;
    this.registers = registers;
    this.backlog = backlog;
    this.events = events;
  }

  /** Removes those of the keys whose records are garbage. Hands over the range at its new term. */
  public void run(
      LedRange led,
      List<Key> keys,
      Predicate<KeyRecord> isGarbage,
      Consumer<LedRange> then,
      Runnable failed) {
    Invariants.check(!led.group().isJoint(), "rule 12: no purge during a move");
    List<Peer> everyone = led.group().members();
    List<KeyRecord> garbage = new ArrayList<>();
    Consumer<KeyRecord> sort =
        record -> {
          if (isGarbage.test(record)) {
            garbage.add(record);
          } else {
            // Written again since it was listed, or spared by a new estimate of the time.
            backlog.noteExpiring(led.range(), record);
          }
        };
    Consumer<LedRange> removeAll =
        renewed -> {
          Invariants.check(renewed.term().isAfter(led.term()), "rule 12: a newer term comes first");
          AllOf.run(garbage, removalAt(renewed), () -> then.accept(renewed), failed);
        };
    Runnable renew = () -> rounds.renewTerm(led, everyone, removeAll, failed);
    registers.settleAll(led, keys, everyone, sort, renew, failed);
  }

  /**
   * Settles the keys on these members, which turns expired values into tombstones. If the members
   * are all there are, it purges the tombstones too. Hands over the range at its latest term.
   */
  void collect(
      LedRange led, List<Key> keys, List<Peer> members, Consumer<LedRange> then, Runnable failed) {
    if (members.size() == led.group().members().size() && !keys.isEmpty()) {
      run(led, keys, KeyRecord::isGarbage, then, failed);
    } else {
      Consumer<KeyRecord> note = record -> backlog.noteExpiring(led.range(), record);
      registers.settleAll(led, keys, members, note, () -> then.accept(led), failed);
    }
  }

  static boolean isExpiredDecision(KeyRecord record, Expiry expiry) {
    return record.key().space() == Key.DECISIONS && expiry.judge(record) == Verdict.PASSED;
  }

  /**
   * Removes expired decisions in one round, with no tombstones. Every member must hold them, and
   * have installed this term before it said so. Then no older write can surface, and one of these
   * that does is only expired again.
   */
  void removeExpiredDecisions(
      LedRange led, List<KeyRecord> decisions, Runnable then, Runnable failed) {
    rounds.tell(
        decisions.isEmpty() ? List.of() : led.group().members(),
        new Remove(led.term(), decisions),
        then,
        failed);
  }

  private AllOf.Step<KeyRecord> removalAt(LedRange led) {
    return (record, then, failed) ->
        registers.lockAtTerm(
            led, record.key(), unlock -> remove(led, record, unlock, then, failed), failed);
  }

  private void remove(
      LedRange led, KeyRecord record, Runnable unlock, Runnable then, Runnable failed) {
    Remove remove = new Remove(led.term(), List.of(record.withoutBytes()));
    rounds.change(
        led,
        record.key(),
        QuorumTracker.all(led.group().members()),
        remove,
        tracker -> {
          unlock.run();
          if (tracker.isReached()) {
            events.report(Event.PURGE, record.key().point());
            then.run();
          } else {
            failed.run();
          }
        });
  }
}

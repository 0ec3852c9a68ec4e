package chord.core.replication.leader.register;

import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.RangeLock;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A key that a layer has to itself, for a read-modify-write of several steps. A step that fails
 * sends the fitting answer and unlocks the key, and what was to follow never runs.
 */
public final class LockedKey {
  private final Key key;
  private final QuorumRead reads;
  private final QuorumWrite writes;
  private final MemberHealth health;
  private final Leadership leadership;
  private final RangeLock rangeLock;
  private final SizedRead sized;
  private final Consumer<Message> end;
  private LedRange led;

  LockedKey(
      Key key,
      LedRange led,
      QuorumRead reads,
      QuorumWrite writes,
      MemberHealth health,
      Leadership leadership,
      RangeLock rangeLock,
      Consumer<Message> end) {
    this.key = key;
    this.led = led;
    this.reads = reads;
    this.writes = writes;
    this.health = health;
    this.leadership = leadership;
    this.rangeLock = rangeLock;
    this.sized = reads.size(ReadBudget.NO_LIMIT);
    this.end = end;
  }

  /** Whether no member of the key's group is known to be silent. */
  public boolean allMembersAnswer() {
    return health.silent(led.group().members()).isEmpty();
  }

  /** Reads the key linearizably, and hands over its record if it has one. */
  public void settle(Consumer<@Nullable KeyRecord> then) {
    settle(List.of(), then);
  }

  /** Settles the key on every member, so that no half-written record is left to surface later. */
  public void settleEverywhere(Consumer<@Nullable KeyRecord> then) {
    settle(led.group().members(), then);
  }

  /** Writes a value, or with none a tombstone, and hands over its version. */
  public void write(@Nullable Value value, Consumer<Stamp> then) {
    if (value == null || !writes.mayLackRoom(led)) {
      writeEvenIfFull(value, then);
      return;
    }
    writes.findFull(
        led,
        full -> {
          if (full.isEmpty()) {
            writeEvenIfFull(value, then);
          } else {
            end(new CommandOutcome.Full(full));
          }
        });
  }

  /** Writes into the stores' reserve if need be: for a small value that leads to freeing room. */
  public void writeEvenIfFull(@Nullable Value value, Consumer<Stamp> then) {
    Stamp stamp = led.wonBallot().nextStamp();
    send(KeyRecord.of(key, stamp, value), () -> then.accept(stamp));
  }

  /** Writes the settled record again, or a tombstone for none, so no earlier write can land. */
  public void restamp(@Nullable KeyRecord settled, Runnable then) {
    Stamp stamp = led.wonBallot().nextStamp();
    send(settled == null ? KeyRecord.of(key, stamp, null) : settled.restamped(stamp), then);
  }

  /**
   * Keeps the key but leaves the {@link RangeLock}, for work that waits on other keys. Inside it
   * that could deadlock: an install waits for this key, and the other key waits for the install.
   *
   * <p>The term may be a later one afterwards. {@code then} runs only under the same ballot, so
   * nobody else has written the key, and what was settled still stands.
   */
  public <T> void suspend(Consumer<Consumer<T>> work, Consumer<T> then) {
    rangeLock.leave(key.point());
    work.accept(result -> rangeLock.enter(key.point(), () -> resume(result, then)));
  }

  /** Ends with "try again". Nothing may have been written. */
  public void refuse() {
    end(health.notLeader(led.group()));
  }

  /** The same for want of the ring's time, or "unavailable" if no other clock can be reached. */
  public void refuseWithoutTime() {
    end(health.refusal(led.group()));
  }

  /** Sends the answer, and unlocks the key. */
  public void end(Message answer) {
    sized.end();
    end.accept(answer);
  }

  private <T> void resume(T result, Consumer<T> then) {
    LedRange now = leadership.at(key.point());
    if (now != null && now.wonBallot().equals(led.wonBallot())) {
      led = now;
      then.accept(result);
    } else {
      refuse();
    }
  }

  private void settle(List<Peer> including, Consumer<@Nullable KeyRecord> then) {
    reads.settle(
        led,
        key,
        including,
        sized,
        result -> {
          if (result instanceof QuorumRead.Settled settled) {
            then.accept(settled.record());
          } else if (result instanceof QuorumRead.Oversized oversized) {
            end(oversized.refusal());
          } else {
            refuse();
          }
        });
  }

  private void send(KeyRecord record, Runnable then) {
    writes.write(
        led,
        record,
        tracker -> {
          if (tracker.isReached()) {
            then.run();
          } else {
            end(writes.failure(led, tracker));
          }
        });
  }
}

package chord.core.replication.leader.register;

import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.Ballot;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Intent;
import chord.core.replication.Invariants;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.RangeLock;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.quorum.WonBallot;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A key that a layer has to itself, for a read-modify-write of several steps. A step that fails
 * sends the fitting answer and unlocks the key, and what was to follow never runs.
 *
 * <p>A layer never sees an intent. A step that finds one ends with "try again", and the next try
 * waits for it to go.
 */
public final class LockedKey {
  /** Makes one. The answer goes to {@code end}, which unlocks the key. */
  interface Factory {
    LockedKey lock(Key key, LedRange led, Consumer<Message> end);
  }

  /** What is known of the key's record. */
  private enum Knowledge {
    NONE,
    /** It came from the cache, and so holds only if this node still leads. */
    RECALLED,
    SETTLED
  }

  private final Key key;
  private final QuorumRead reads;
  private final QuorumWrite writes;
  private final ReadCache cache;
  private final EmptySpanTracker emptySpans;
  private final OwnRead ownReads;
  private final KnownIntents intents;
  private final Rounds rounds;
  private final MemberHealth health;
  private final Leadership leadership;
  private final RangeLock rangeLock;
  private final SizedRead sized;
  private final Consumer<Message> end;
  private LedRange led;
  private Knowledge knowledge = Knowledge.NONE;
  private @Nullable KeyRecord present;
  private boolean caching;

  LockedKey(
      Key key,
      LedRange led,
      QuorumRead reads,
      QuorumWrite writes,
      ReadCache cache,
      EmptySpanTracker emptySpans,
      OwnRead ownReads,
      KnownIntents intents,
      Rounds rounds,
      MemberHealth health,
      Leadership leadership,
      RangeLock rangeLock,
      Consumer<Message> end) {
    this.key = key;
    this.led = led;
    this.reads = reads;
    this.writes = writes;
    this.cache = cache;
    this.emptySpans = emptySpans;
    this.ownReads = ownReads;
    this.intents = intents;
    this.rounds = rounds;
    this.health = health;
    this.leadership = leadership;
    this.rangeLock = rangeLock;
    this.sized = reads.size(ReadBudget.NO_LIMIT);
    this.end = end;
  }

  /** The ballot under which this node leads the key. */
  public Ballot ballot() {
    return led.term().ballot();
  }

  /** Whether no member of the key's group is known to be silent. */
  public boolean allMembersAnswer() {
    return health.silent(led.group().members()).isEmpty();
  }

  /** Reads the key linearizably, and hands over its record if it has one. */
  public void settle(Consumer<@Nullable KeyRecord> then) {
    settle(List.of(), withoutIntent(then));
  }

  /**
   * Like {@link #settle}, but from the cache if it can be. The write that follows shows that this
   * node still leads; with none, the answer waits for a round that does.
   */
  public void recall(Consumer<@Nullable KeyRecord> then) {
    recallAny(withoutIntent(then));
  }

  /**
   * Like {@link #recall}, ahead of a write that may well be the key's only one. So it caches only a
   * key that has a value already. It takes one in an empty span to be absent, and reads any other
   * from this node's replica if it can.
   */
  public void recallBeforePut(Consumer<@Nullable KeyRecord> then) {
    Consumer<@Nullable KeyRecord> onRead =
        record -> {
          caching = record != null && !record.isTombstone();
          if (!caching) {
            emptySpans.noteAbsent(led, key);
          }
          then.accept(record);
        };
    if (emptySpans.isAbsent(led, key)) {
      recalled(null, then);
    } else if (cache.peek(led, key) != null) {
      recall(then);
    } else {
      ownReads.read(led, key, record -> recalled(record, onRead), () -> settle(onRead));
    }
  }

  private void recalled(@Nullable KeyRecord record, Consumer<@Nullable KeyRecord> then) {
    knowledge = Knowledge.RECALLED;
    present = record;
    then.accept(record);
  }

  /** Whether the record came from the cache, and no quorum has yet shown that this node leads. */
  public boolean isRecalled() {
    return knowledge == Knowledge.RECALLED;
  }

  /** As {@link #recall}, for a record that may have an intent. */
  void recallAny(Consumer<@Nullable KeyRecord> then) {
    caching = true;
    ReadCache.Entry cached = cache.peek(led, key);
    if (cached != null && !mayHaveExpired(cached.record())) {
      recalled(cached.record(), then);
    } else {
      settle(List.of(), then);
    }
  }

  /** Settles the key on every member, so that no half-written record is left to surface later. */
  public void settleEverywhere(Consumer<@Nullable KeyRecord> then) {
    settle(led.group().members(), withoutIntent(then));
  }

  /** Writes a value, or with none a tombstone, and hands over its version. */
  public void write(@Nullable Value value, Consumer<Stamp> then) {
    withRoomFor(value, () -> writeEvenIfFull(value, then));
  }

  /** Writes into the stores' reserve if need be: for a small value that leads to freeing room. */
  public void writeEvenIfFull(@Nullable Value value, Consumer<Stamp> then) {
    if (knowledge == Knowledge.NONE && intents.mayHold(key)) {
      settle(record -> writeEvenIfFull(value, then));
      return;
    }
    Stamp stamp = nextStamp();
    send(KeyRecord.of(key, stamp, value), () -> then.accept(stamp));
  }

  /**
   * Adds to the settled record an intent to write a value, or with none to delete, and hands over
   * the version that this will have.
   *
   * @param onCommit runs once the intent has been applied, if this node does that
   */
  public void prepare(
      Attempt attempt, @Nullable Value value, Runnable onCommit, Consumer<Stamp> then) {
    Stamp version = nextStamp();
    prepare(
        new Intent(attempt, version, value),
        () -> {
          KnownIntents.Entry known = intents.on(key);
          if (known != null) {
            known.onCommit = onCommit;
          }
          then.accept(version);
        });
  }

  /** An absent key's intent sits on a tombstone. */
  void prepare(Intent intent, Runnable then) {
    Invariants.check(
        knowledge != Knowledge.NONE, "rule 14: a key is read before it gets an intent");
    withRoomFor(intent.value(), () -> send(restamped(present).with(intent), then));
  }

  /** Writes the settled record again, or a tombstone for none, so no earlier write can land. */
  public void restamp(@Nullable KeyRecord settled, Runnable then) {
    send(restamped(settled), then);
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
    unlock(health.notLeader(led.group()));
  }

  /** The same for want of the ring's time, or "unavailable" if no other clock can be reached. */
  public void refuseWithoutTime() {
    unlock(health.refusal(led.group()));
  }

  /** Sends the answer, and unlocks the key. */
  public void end(Message answer) {
    if (knowledge == Knowledge.RECALLED) {
      rounds.confirm(led, () -> unlock(answer), this::refuse);
    } else {
      unlock(answer);
    }
  }

  WonBallot wonBallot() {
    return led.wonBallot();
  }

  Stamp nextStamp() {
    return led.wonBallot().nextStamp();
  }

  private void unlock(Message answer) {
    sized.end();
    end.accept(answer);
  }

  private KeyRecord restamped(@Nullable KeyRecord settled) {
    return settled == null ? KeyRecord.of(key, nextStamp(), null) : settled.restamped(nextStamp());
  }

  private static boolean mayHaveExpired(@Nullable KeyRecord record) {
    return record != null
        && record.intent() == null
        && record.value() != null
        && record.value().expiresAt() != Value.FOREVER;
  }

  private Consumer<@Nullable KeyRecord> withoutIntent(Consumer<@Nullable KeyRecord> then) {
    return record -> {
      if (record != null && record.intent() != null) {
        refuse();
      } else {
        then.accept(record);
      }
    };
  }

  private void withRoomFor(@Nullable Value value, Runnable write) {
    if (value == null || !writes.mayLackRoom(led)) {
      write.run();
      return;
    }
    writes.findFull(
        led,
        full -> {
          if (full.isEmpty()) {
            write.run();
          } else {
            unlock(new CommandOutcome.Full(full));
          }
        });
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
            knowledge = Knowledge.SETTLED;
            present = settled.record();
            if (caching) {
              cache.put(led, key, present);
            }
            then.accept(present);
          } else if (result instanceof QuorumRead.Oversized oversized) {
            unlock(oversized.refusal());
          } else {
            refuse();
          }
        });
  }

  /** Caches what a later step of a transaction, or the next one, will recall. */
  void send(KeyRecord record, Runnable then) {
    writes.write(
        led,
        record,
        tracker -> {
          if (tracker.isReached()) {
            knowledge = Knowledge.SETTLED;
            present = record;
            if (record.isUnfinished()) {
              cache.putUnfinished(led, record);
            } else if (caching && key.space() != Key.DECISIONS) {
              cache.put(led, key, record);
            }
            then.run();
          } else {
            unlock(writes.failure(led, tracker));
          }
        });
  }
}

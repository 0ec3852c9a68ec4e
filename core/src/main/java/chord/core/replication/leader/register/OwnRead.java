package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage.Busy;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.replica.Replica;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rule 10 for a get that misses the cache: reads the key from this node's replica alone, and has
 * {@link ReadIndex} confirm the term meanwhile. So it costs one read from a disk, not one for each
 * member.
 *
 * <p>The replica stands in for the cache where it is up to date: a repair pass or a move has
 * settled the key on it under this ballot, and it has acknowledged every write since. The key is
 * locked during the read, so the record is not that of a write which may yet fail.
 */
final class OwnRead {
  /** Takes the record that a reading has found, and must end the reading's reservation. */
  private interface OnFound {
    void accept(Reading reading, @Nullable KeyRecord record);
  }

  /** Gets turn to a quorum once the store has answered none for this many moments. */
  private static final int PATIENCE = 3;

  private final Replica replica;
  private final Rounds rounds;
  private final KeyQueues queues;
  private final QuorumRead reads;
  private final ReadIndex readIndex;
  private final ReadCache cache;
  private final Expiry expiry;
  private final Scheduler scheduler;
  private final Duration patience;

  /** Those that wait for the store, which answers in order. */
  private final Deque<Reading> unanswered = new ArrayDeque<>();

  private boolean watching;
  private boolean storeIsSlow;

  OwnRead(
      Replica replica,
      Rounds rounds,
      KeyQueues queues,
      QuorumRead reads,
      ReadIndex readIndex,
      ReadCache cache,
      Expiry expiry,
      Scheduler scheduler,
      Settings settings) {
    this.replica = replica;
    this.rounds = rounds;
    this.queues = queues;
    this.reads = reads;
    this.readIndex = readIndex;
    this.cache = cache;
    this.expiry = expiry;
    this.scheduler = scheduler;
    this.patience = settings.moment().multipliedBy(PATIENCE);
  }

  /** Replies if it can, and else runs {@code otherwise}, perhaps inline. */
  void get(Key key, int limit, Consumer<Message> reply, Runnable otherwise) {
    // A get of a busy key does better in a batch with the requests that wait for it.
    if (storeIsSlow || queues.isLocked(key)) {
      otherwise.run();
      return;
    }
    queues.add(
        key,
        (led, unlock) -> {
          if (led != null && rounds.isOwnReplicaUpToDate(led, key.point())) {
            getLocked(led, key, limit, unlock, reply, otherwise);
          } else {
            unlock.run();
            otherwise.run();
          }
        });
  }

  private void getLocked(
      LedRange led,
      Key key,
      int limit,
      Runnable unlock,
      Consumer<Message> reply,
      Runnable otherwise) {
    ReadIndex.Confirmation round = readIndex.confirm(led);
    OnFound answer =
        (reading, record) -> {
          cache.offer(led, key, record);
          unlock.run();
          Message outcome = SizedRead.within(limit, CommandOutcome.of(record));
          round.await(() -> reading.reply.accept(outcome), reading::turnToQuorum);
        };
    new Reading(led, key, limit, unlock, reply, otherwise, answer).start();
  }

  /** Reads a key that the caller has locked. The caller must have a quorum confirm its term. */
  void read(LedRange led, Key key, Consumer<@Nullable KeyRecord> then, Runnable otherwise) {
    if (storeIsSlow || !rounds.isOwnReplicaUpToDate(led, key.point())) {
      otherwise.run();
      return;
    }
    OnFound handOver =
        (reading, record) -> {
          reading.sized.end();
          then.accept(record);
        };
    Consumer<Message> refused = refusal -> otherwise.run();
    new Reading(led, key, ReadBudget.NO_LIMIT, () -> {}, refused, otherwise, handOver).start();
  }

  private void watchStore() {
    watching = !unanswered.isEmpty();
    if (watching) {
      Reading oldest = unanswered.getFirst();
      scheduler.after(patience, () -> checkStore(oldest));
    }
  }

  /** One slow disk must not hold up gets that the other members could answer. */
  private void checkStore(Reading oldest) {
    if (oldest.equals(unanswered.peekFirst())) {
      storeIsSlow = true;
      List<Reading> overdue = List.copyOf(unanswered);
      unanswered.clear();
      overdue.forEach(Reading::giveUp);
    }
    watchStore();
  }

  private final class Reading {
    private final LedRange led;
    private final Key key;
    private final SizedRead sized;
    private final Runnable unlock;
    private final Consumer<Message> reply;
    private final Runnable otherwise;
    private final OnFound onFound;

    Reading(
        LedRange led,
        Key key,
        int limit,
        Runnable unlock,
        Consumer<Message> reply,
        Runnable otherwise,
        OnFound onFound) {
      this.led = led;
      this.key = key;
      this.sized = reads.size(limit);
      this.unlock = unlock;
      this.reply = sized.ending(reply);
      this.otherwise = otherwise;
      this.onFound = onFound;
    }

    void start() {
      sized.start(this::read, this::refuse);
    }

    private void read() {
      unanswered.add(this);
      if (!watching) {
        watchStore();
      }
      replica.readLocally(new Read(led.term(), key, sized.limit()), this::onRead);
    }

    private void onRead(Message answer) {
      // A replica that is busy says so at once, whatever the state of its store.
      storeIsSlow &= answer instanceof Busy;
      if (!unanswered.remove(this)) {
        return;
      }
      if (!(answer instanceof Held held) || !isPlainToSee(held.record())) {
        giveUp();
      } else if (!held.whole()) {
        sized.retry(held.omittedBytes(), this::read, this::refuse);
      } else {
        sized.noteAnswer(held.record() == null ? 0 : held.record().valueBytes());
        onFound.accept(this, held.record());
      }
    }

    /** An intent or a deadline that may have passed takes more than a read. */
    private boolean isPlainToSee(@Nullable KeyRecord record) {
      return (record == null || record.intent() == null) && expiry.judge(record) == Verdict.AHEAD;
    }

    private void refuse(Message refusal) {
      unlock.run();
      reply.accept(refusal);
    }

    void giveUp() {
      unlock.run();
      turnToQuorum();
    }

    private void turnToQuorum() {
      sized.end();
      otherwise.run();
    }
  }
}

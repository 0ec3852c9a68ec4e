package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.Attempt;
import chord.core.replication.Intent;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.WonBallot;
import chord.core.replication.leader.register.KeyQueues.Operation;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Rule 14: no write replaces an intent. A blind write reads nothing, so the leader must know which
 * of its keys may hold one, and those that wait for such a key wait here.
 *
 * <p>It knows the intents that it has written or read, always with the key locked. Those of earlier
 * leaders it meets in the anti-entropy pass or the move that follows each takeover; until that has
 * passed a key, a write to it reads first. An intent that only a minority holds may stay unknown,
 * but its attempt cannot commit.
 */
public final class KnownIntents {
  /**
   * An operation that has left its key's queue, and the way to answer it if it waits in vain.
   *
   * @param since when its request began. The oldest goes first, or a transaction that holds one
   *     busy key would queue all over again for the next, and keep the first from everyone
   *     meanwhile
   * @param prepares whether it will add an intent of its own
   */
  record Waiter(Operation operation, long since, boolean prepares, Consumer<Message> giveUp) {}

  /** The intent on one key. */
  static final class Entry {
    final Key key;
    final Attempt attempt;
    final int weight;
    final List<Waiter> waiters = new ArrayList<>(0);
    Runnable onCommit = () -> {};

    /** When to look its attempt up, unless it has been resolved by then. */
    long overdueAt;

    boolean beingLookedUp;

    Entry(Key key, Attempt attempt, long overdueAt) {
      this.key = key;
      this.attempt = attempt;
      this.weight = OVERHEAD + KeyRecord.weight(key, null) + attempt.decision().name().size();
      this.overdueAt = overdueAt;
    }
  }

  /** What an entry takes on the heap, beyond its keys. */
  private static final int OVERHEAD = 384;

  /** Room for the largest transaction, however low the other limits are. */
  private static final long LEAST_ROOM = 1 << 20;

  private final Scheduler scheduler;
  private final KeyQueues queues;
  private final long room;
  private final long graceNanos;
  private final Map<Key, Entry> entries = new LinkedHashMap<>();

  /** Where earlier leaders may have left intents, and the ballot that is to search there. */
  private final RangeMap<WonBallot> unsearched = new RangeMap<>();

  private Runnable onIntent = () -> {};
  private Consumer<KeyRecord> onDecision = record -> {};
  private long bytes;

  KnownIntents(Scheduler scheduler, Settings settings, KeyQueues queues) {
    this.scheduler = scheduler;
    this.queues = queues;
    this.room = Math.max(LEAST_ROOM, settings.byteLimit());
    this.graceNanos = settings.probeTimeout().toNanos() / 2;
  }

  /** Tells the listener of each intent that becomes known. */
  void onIntent(Runnable listener) {
    onIntent = listener;
  }

  /** Shows the listener each decision that is written, settled or met by a search. */
  public void onDecision(Consumer<KeyRecord> listener) {
    onDecision = listener;
  }

  /** A ring that has never run a transaction has nothing to search for. */
  public void onTakeover(LedRange led, boolean mayHoldIntents) {
    if (mayHoldIntents) {
      unsearched.put(led.range(), led.wonBallot());
    } else {
      unsearched.remove(led.range());
    }
  }

  /** A pass has settled every unfinished record in the range, or a move has found none. */
  public void onSearched(Range range, WonBallot by) {
    unsearched.update(range, ballot -> by.equals(ballot) ? null : ballot);
  }

  /** Whether this leader has met all that earlier ones left at the point on a quorum. */
  public boolean hasSearched(Point point) {
    return unsearched.size() == 0 || unsearched.get(point) == null;
  }

  /** Takes note of a record if it is a decision. Unlike an intent, that needs no lock. */
  public void noteDecision(KeyRecord record) {
    if (record.key().space() == Key.DECISIONS && !record.isTombstone()) {
      onDecision.accept(record);
    }
  }

  /** Takes note of a record before it is sent, since it may land even if its round fails. */
  void beforeWrite(KeyRecord record) {
    note(record, graceNanos);
  }

  /** Takes note of what a quorum holds for a key that is locked. */
  void established(Key key, @Nullable KeyRecord record) {
    if (record != null) {
      note(record, 0);
    }
    if (!entries.isEmpty() && (record == null || record.intent() == null)) {
      forget(key);
    }
  }

  @Nullable Entry on(Key key) {
    return entries.isEmpty() ? null : entries.get(key);
  }

  boolean mayHold(Key key) {
    return on(key) != null || !hasSearched(key.point());
  }

  boolean hasRoom() {
    return bytes < room;
  }

  Collection<Entry> all() {
    return entries.values();
  }

  /** Puts the operation back in the key's queue once the known intent there is gone. */
  void await(Key key, Waiter waiter) {
    requireNonNull(on(key)).waiters.add(waiter);
  }

  /** Answers some of the waiters, which leave. */
  void sendAway(Entry entry, Predicate<Waiter> which, Message answer) {
    List<Waiter> leaving = entry.waiters.stream().filter(which).toList();
    entry.waiters.removeIf(which);
    leaving.forEach(waiter -> waiter.giveUp().accept(answer));
  }

  /** Lets the waiters try again, ahead of all that came to the key after them. */
  void wake(Entry entry) {
    entry.waiters.sort((a, b) -> Long.signum(a.since() - b.since()));
    List<Operation> operations = entry.waiters.stream().map(Waiter::operation).toList();
    entry.waiters.clear();
    queues.addFirst(entry.key, operations);
  }

  void forget(Key key) {
    Entry entry = entries.remove(key);
    if (entry != null) {
      bytes -= entry.weight;
      if (!entry.waiters.isEmpty()) {
        wake(entry);
      }
    }
  }

  private void note(KeyRecord record, long grace) {
    Intent intent = record.intent();
    if (intent == null) {
      noteDecision(record);
      return;
    }
    Entry known = entries.get(record.key());
    if (known == null || !known.attempt.equals(intent.attempt())) {
      Entry entry = new Entry(record.key(), intent.attempt(), scheduler.nanoTime() + grace);
      entries.put(record.key(), entry);
      bytes += entry.weight;
      if (known != null) {
        bytes -= known.weight;
        entry.waiters.addAll(known.waiters);
        known.waiters.clear();
      }
      onIntent.run();
    }
  }
}

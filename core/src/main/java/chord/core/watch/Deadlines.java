package chord.core.watch;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.port.Scheduler;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.format.Collation;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads each watched key when its deadline has passed, with one timer for them all. By rule 13 that
 * read writes the tombstone, which is then announced like any other delete.
 */
final class Deadlines {
  /** What an entry takes on the heap, beyond its key. */
  private static final int OVERHEAD = 192;

  /** When to read a key, in milliseconds since 1970 by the ring's time. */
  private record Due(long at, Key key) {}

  private final Scheduler scheduler;
  private final Settings settings;
  private final RingClock clock;
  private final LeaderApi leaderApi;
  private final Room room;
  private final NavigableMap<Key, Due> byKey = new TreeMap<>();
  private final NavigableSet<Due> byTime =
      new TreeSet<>(Comparator.comparingLong(Due::at).thenComparing(Due::key));
  private Scheduler.@Nullable Timer timer;
  private int reading;

  Deadlines(
      Scheduler scheduler, Settings settings, RingClock clock, LeaderApi leaderApi, Room room) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.clock = clock;
    this.leaderApi = leaderApi;
    this.room = room;
  }

  /** Takes the record's deadline, or its lack of one. False if there is no room for it. */
  boolean note(KeyRecord record) {
    Key key = record.key();
    forget(key);
    if (record.value() == null || record.value().expiresAt() == Value.FOREVER) {
      return true;
    } else if (!room.take(weight(key))) {
      return false;
    }
    Due due = new Due(record.value().expiresAt(), key);
    put(due);
    if (due.equals(byTime.first())) {
      setTimer();
    }
    return true;
  }

  /** Forgets those of the topic's keys that pass the test. */
  void forgetWithin(Topic topic, Predicate<Key> test) {
    Key first = topic.key();
    Key last = first.sortKey().size() == 0 ? first.withSortKey(Collation.END) : first;
    List.copyOf(byKey.subMap(first, true, last, true).keySet()).stream()
        .filter(test)
        .forEach(this::forget);
  }

  private void put(Due due) {
    byKey.put(due.key(), due);
    byTime.add(due);
  }

  private void forget(Key key) {
    Due old = byKey.remove(key);
    if (old != null) {
      byTime.remove(old);
      room.giveBack(weight(key));
    }
  }

  /** The ring's time may be corrected meanwhile, so no wait is longer than a probe timeout. */
  private void setTimer() {
    if (timer != null) {
      timer.cancel();
      timer = null;
    }
    if (!byTime.isEmpty()) {
      OptionalLong now = clock.now();
      long longest = settings.probeTimeout().toMillis();
      long left = now.isEmpty() ? longest / 4 : byTime.first().at() - now.getAsLong();
      Duration wait = Duration.ofMillis(Math.max(0, Math.min(left, longest)));
      timer = scheduler.after(wait.plus(settings.moment()), this::readDueKeys);
    }
  }

  /** A key stays listed, and is read again, until an announcement shows that it has changed. */
  private void readDueKeys() {
    OptionalLong now = clock.now();
    while (now.isPresent()
        && reading < settings.batchLimit()
        && !byTime.isEmpty()
        && byTime.first().at() <= now.getAsLong()
        && clock.judge(byTime.first().at()) == RingClock.Verdict.PASSED) {
      Due due = byTime.first();
      byTime.remove(due);
      put(new Due(now.getAsLong() + 1 + settings.probeTimeout().toMillis() / 2, due.key()));
      reading++;
      leaderApi.get(due.key(), settings.smallRead(), answer -> reading--);
    }
    setTimer();
  }

  private static int weight(Key key) {
    return OVERHEAD + KeyRecord.weight(key, null);
  }
}

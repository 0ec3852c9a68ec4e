package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.WonBallot;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Caches settled records for as long as the ballot that settled them lasts. An entry is made while
 * its key is locked, and dropped before any write to the key goes out. So it is the key's present
 * state if this node still leads, which {@link ReadIndex} has a quorum confirm.
 */
final class ReadCache {
  static final class Entry {
    private final WonBallot wonBallot;
    private final @Nullable KeyRecord record;
    private int writesSinceRead;

    private Entry(WonBallot wonBallot, @Nullable KeyRecord record, int writesSinceRead) {
      this.wonBallot = wonBallot;
      this.record = record;
      this.writesSinceRead = writesSinceRead;
    }

    /** Null for a key that has none. */
    @Nullable KeyRecord record() {
      return record;
    }
  }

  /** A key that is written this often with no read in between is not worth caching. */
  private static final int MAX_WRITES_SINCE_READ = 4;

  /** What an entry takes on the heap, beyond its weight in a message. */
  private static final int OVERHEAD = 320;

  /** Eviction is told of one hit in this many, since telling it costs more than a lookup. */
  private static final int HITS_PER_SAMPLE = 7;

  /** After an eviction, this many of the records that are offered are passed over. */
  private static final int OFFERS_SKIPPED = 6;

  /** Unfinished records may take this share of the cache's size, on top of it. */
  private static final int UNFINISHED_SHARE = 4;

  private final Cache<Key, Entry> entries;

  /**
   * What transactions have written and will replace in a moment, oldest first. Here it evicts no
   * key that is read, and costs no upkeep. No key is in both maps.
   */
  private final Map<Key, Entry> unfinished = new LinkedHashMap<>();

  private long unfinishedRoom;
  private long hits;
  private int offersToSkip;

  ReadCache(Settings settings) {
    entries =
        Caffeine.newBuilder()
            .maximumWeight(settings.cachedBytes())
            .weigher(ReadCache::weigh)
            .evictionListener((key, entry, cause) -> offersToSkip = OFFERS_SKIPPED)
            .executor(Runnable::run)
            .build();
    unfinishedRoom = settings.cachedBytes() / UNFINISHED_SHARE;
  }

  private static int weigh(Key key, Entry entry) {
    return OVERHEAD + (entry.record == null ? KeyRecord.weight(key, null) : entry.record.weight());
  }

  /** The entry to answer a get from. A record with an intent does not say what the value is. */
  @Nullable Entry read(LedRange led, Key key) {
    Entry entry = peek(led, key);
    if (entry != null && entry.record != null && entry.record.intent() != null) {
      return null;
    }
    if (entry != null) {
      if (++hits % HITS_PER_SAMPLE == 0) {
        var unused = entries.getIfPresent(key);
      }
      entry.writesSinceRead = 0;
    }
    return entry;
  }

  @Nullable Entry peek(LedRange led, Key key) {
    Entry entry = unfinished.isEmpty() ? null : unfinished.get(key);
    if (entry == null) {
      entry = entries.policy().getIfPresentQuietly(key);
    }
    return entry != null && entry.wonBallot.equals(led.wonBallot()) ? entry : null;
  }

  void put(LedRange led, Key key, @Nullable KeyRecord record) {
    dropUnfinished(key);
    entries.put(key, new Entry(led.wonBallot(), record, 0));
  }

  /**
   * Like {@link #put}, for a record that is cheap to read again. In a large store most entries are
   * evicted unread, and a key that is read often soon gets in all the same.
   */
  void offer(LedRange led, Key key, @Nullable KeyRecord record) {
    if (offersToSkip > 0) {
      offersToSkip--;
    } else {
      put(led, key, record);
    }
  }

  /** Keeps a record that has just been written, for the next step of its transaction. */
  void putUnfinished(LedRange led, KeyRecord written) {
    Entry entry = new Entry(led.wonBallot(), written, 0);
    unfinished.put(written.key(), entry);
    unfinishedRoom -= weigh(written.key(), entry);
    while (unfinishedRoom < 0) {
      dropUnfinished(unfinished.keySet().iterator().next());
    }
  }

  /** Replaces an entry, which was dropped for a write, with the record that was written. */
  void renew(Entry old, KeyRecord written) {
    if (old.writesSinceRead < MAX_WRITES_SINCE_READ) {
      entries.put(written.key(), new Entry(old.wonBallot, written, old.writesSinceRead + 1));
    }
  }

  void drop(Key key) {
    if (!dropUnfinished(key)) {
      entries.invalidate(key);
    }
  }

  private boolean dropUnfinished(Key key) {
    Entry entry = unfinished.isEmpty() ? null : unfinished.remove(key);
    if (entry != null) {
      unfinishedRoom += weigh(key, entry);
    }
    return entry != null;
  }
}

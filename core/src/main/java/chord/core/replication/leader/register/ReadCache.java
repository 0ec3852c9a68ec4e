package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.WonBallot;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Caches settled records for as long as the ballot that settled them lasts. An entry is made while
 * its key is locked, and dropped before any write to the key goes out. So it is the key's present
 * state if this node still leads, which {@link ReadIndex} has a quorum confirm.
 */
final class ReadCache {
  /**
   * What is cached for a key.
   *
   * @param record null for a key that has none
   */
  record Entry(WonBallot wonBallot, @Nullable KeyRecord record, int writesSinceRead) {}

  /** A key that is written this often with no read in between is not worth caching. */
  private static final int MAX_WRITES_SINCE_READ = 4;

  /** What an entry takes on the heap, beyond its weight in a message and a copy of its key. */
  private static final int OVERHEAD = 320;

  /** After an eviction, this many of the records that are offered are passed over. */
  private static final int OFFERS_SKIPPED = 6;

  /** Unfinished records may take this share of the cache's size, on top of it. */
  private static final int UNFINISHED_SHARE = 4;

  private final CacheSlots slots;

  /**
   * What transactions have written and will replace in a moment, oldest first. Here it evicts no
   * key that is read, and costs no upkeep. No key has an entry in both maps.
   */
  private final Map<Key, Entry> unfinished = new LinkedHashMap<>();

  private long unfinishedRoom;
  private int offersToSkip;

  ReadCache(Settings settings) {
    slots = new CacheSlots(settings.cachedBytes(), () -> offersToSkip = OFFERS_SKIPPED);
    unfinishedRoom = settings.cachedBytes() / UNFINISHED_SHARE;
  }

  /** The entry to answer a get from. A record with an intent does not say what the value is. */
  @Nullable Entry read(LedRange led, Key key) {
    CacheSlot slot = slots.find(key);
    Entry entry = slot == null ? null : slot.entry(led, key);
    if (slot == null || entry == null || (entry.record != null && entry.record.intent() != null)) {
      return null;
    }
    slot.writesSinceRead = 0;
    slots.noteHit(key);
    return entry;
  }

  @Nullable Entry peek(LedRange led, Key key) {
    Entry entry = unfinished.isEmpty() ? null : unfinished.get(key);
    if (entry != null) {
      return entry.wonBallot.equals(led.wonBallot()) ? entry : null;
    }
    CacheSlot slot = slots.find(key);
    return slot == null ? null : slot.entry(led, key);
  }

  void put(LedRange led, Key key, @Nullable KeyRecord record) {
    dropUnfinished(key);
    fill(key, new Entry(led.wonBallot(), record, 0));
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
    unfinished.put(written.key(), new Entry(led.wonBallot(), written, 0));
    unfinishedRoom -= weigh(written.key(), written);
    while (unfinishedRoom < 0) {
      dropUnfinished(unfinished.keySet().iterator().next());
    }
  }

  /** Replaces an entry, which was dropped for a write, with the record that was written. */
  void renew(Entry old, KeyRecord written) {
    if (old.writesSinceRead < MAX_WRITES_SINCE_READ) {
      fill(written.key(), new Entry(old.wonBallot, written, old.writesSinceRead + 1));
    } else {
      slots.remove(written.key());
    }
  }

  void drop(Key key) {
    CacheSlot slot = dropUnfinished(key) ? null : slots.find(key);
    if (slot != null && slot.room <= CacheSlot.MOST_ENCODED && key.space() != Key.DECISIONS) {
      slot.empty();
    } else if (slot != null) {
      slots.remove(key); // A large slot may stay empty, and a decision's always does.
    }
  }

  private boolean dropUnfinished(Key key) {
    Entry entry = unfinished.isEmpty() ? null : unfinished.remove(key);
    if (entry != null) {
      unfinishedRoom += weigh(key, entry.record);
    }
    return entry != null;
  }

  private void fill(Key key, Entry entry) {
    int weight = weigh(key, entry.record);
    CacheSlot slot = slots.find(key);
    if (slot != null && slot.fits(weight)) {
      slots.noteHit(key);
    } else {
      slot = slots.add(key, weight);
    }
    slot.fill(entry);
  }

  private static int weigh(Key key, @Nullable KeyRecord record) {
    return OVERHEAD
        + key.bytes()
        + (record == null ? KeyRecord.weight(key, null) : record.weight());
  }
}

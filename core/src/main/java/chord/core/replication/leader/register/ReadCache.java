package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.RecordFormat;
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
  /**
   * What is cached for a key.
   *
   * @param record null for a key that has none
   */
  record Entry(WonBallot wonBallot, @Nullable KeyRecord record, int writesSinceRead) {}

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

  private final Cache<Key, Slot> slots;

  /**
   * What transactions have written and will replace in a moment, oldest first. Here it evicts no
   * key that is read, and costs no upkeep. No key has an entry in both maps.
   */
  private final Map<Key, Entry> unfinished = new LinkedHashMap<>();

  private long unfinishedRoom;
  private long hits;
  private int offersToSkip;

  ReadCache(Settings settings) {
    slots =
        Caffeine.newBuilder()
            .maximumWeight(settings.cachedBytes())
            .weigher((Key key, Slot slot) -> slot.room)
            .evictionListener((key, slot, cause) -> offersToSkip = OFFERS_SKIPPED)
            .executor(Runnable::run)
            .build();
    unfinishedRoom = settings.cachedBytes() / UNFINISHED_SHARE;
  }

  /** The entry to answer a get from. A record with an intent does not say what the value is. */
  @Nullable Entry read(LedRange led, Key key) {
    Slot slot = slotOf(key);
    Entry entry = slot == null ? null : slot.entry(led, key);
    if (slot == null || entry == null || (entry.record != null && entry.record.intent() != null)) {
      return null;
    }
    slot.writesSinceRead = 0;
    noteHit(key);
    return entry;
  }

  @Nullable Entry peek(LedRange led, Key key) {
    Entry entry = unfinished.isEmpty() ? null : unfinished.get(key);
    if (entry != null) {
      return entry.wonBallot.equals(led.wonBallot()) ? entry : null;
    }
    Slot slot = slotOf(key);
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
      slots.invalidate(written.key());
    }
  }

  void drop(Key key) {
    Slot slot = dropUnfinished(key) ? null : slotOf(key);
    if (slot != null && slot.room <= Slot.MOST_ENCODED && key.space() != Key.DECISIONS) {
      slot.empty();
    } else if (slot != null) {
      slots.invalidate(key); // A large slot may stay empty, and a decision's always does.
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
    Slot slot = slotOf(key);
    if (slot != null && slot.fits(weight)) {
      noteHit(key);
    } else {
      slot = new Slot(weight);
      slots.put(key, slot);
    }
    slot.fill(entry);
  }

  private @Nullable Slot slotOf(Key key) {
    return slots.policy().getIfPresentQuietly(key);
  }

  private void noteHit(Key key) {
    if (++hits % HITS_PER_SAMPLE == 0) {
      var unused = slots.getIfPresent(key);
    }
  }

  private static int weigh(Key key, @Nullable KeyRecord record) {
    return OVERHEAD + (record == null ? KeyRecord.weight(key, null) : record.weight());
  }

  /**
   * A key's room in the cache. A write empties it and mostly fills it again, which is far cheaper
   * than to have the key evicted and admitted. A small record is kept encoded: one array costs the
   * garbage collector and the CPU's cache much less than a dozen objects.
   */
  private static final class Slot {
    private static final int MOST_ENCODED = 1 << 10;

    final int room;
    int writesSinceRead;

    /** Null while it is empty. */
    private @Nullable WonBallot wonBallot;

    private byte @Nullable [] encoded;
    private @Nullable KeyRecord large;

    Slot(int room) {
      this.room = room;
    }

    /** Up to an eighth of the room may go to waste. */
    boolean fits(int weight) {
      return weight <= room && weight >= room - room / 8;
    }

    void fill(Entry entry) {
      KeyRecord record = entry.record;
      wonBallot = entry.wonBallot;
      writesSinceRead = entry.writesSinceRead;
      encoded = record != null && room <= MOST_ENCODED ? RecordFormat.record(record) : null;
      large = encoded == null ? record : null;
    }

    void empty() {
      wonBallot = null;
      encoded = null;
      large = null;
    }

    @Nullable Entry entry(LedRange led, Key key) {
      if (!led.wonBallot().equals(wonBallot)) {
        return null;
      }
      KeyRecord record = encoded == null ? large : RecordFormat.readRecord(key, encoded);
      return new Entry(led.wonBallot(), record, writesSinceRead);
    }
  }
}

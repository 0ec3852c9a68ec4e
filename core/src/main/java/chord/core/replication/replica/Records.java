package chord.core.replication.replica;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage.Digested;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A replica's records. Each method is the body of one store transaction, and so runs with the
 * store, not on the node's event loop.
 *
 * <p>It remembers the stamps and sizes of the large records that it has lately met. Most reads of a
 * large record want only those, and the store would load the whole value for each.
 */
public final class Records {
  private static final int MOST_REMEMBERED = 2048;

  /** A value counts as large from this many small reads' worth. */
  private static final int SMALL_READS = 8;

  private final long largeBytes;
  private final Segments segments;
  private final Indexes indexes;

  /** The least recently used first. */
  private final Map<Key, Held> large = new LinkedHashMap<>(16, 0.75f, true);

  private boolean markedForIntents;

  Records(Settings settings, Segments segments, Indexes indexes) {
    this.indexes = indexes;
    this.segments = segments;
    this.largeBytes = (long) SMALL_READS * settings.smallRead();
  }

  Held read(Transaction store, Key key, int limit) {
    Held known = large.get(key);
    if (known != null && known.omittedBytes() > limit) {
      return known;
    }
    byte[] bytes = store.get(StoreFormat.recordKey(key));
    if (bytes == null) {
      return new Held(null, 0);
    }
    int size = StoreFormat.valueBytes(bytes);
    KeyRecord record =
        size <= limit
            ? StoreFormat.readRecord(key, bytes)
            : StoreFormat.readRecordWithoutBytes(key, bytes);
    remember(record, size);
    return new Held(record, size <= limit ? 0 : size);
  }

  /**
   * Keeps the record with the highest stamp of each key.
   *
   * @param newest each above all that is stored under its key, and above those before it here
   * @param others records of which that is not known
   */
  void write(Transaction store, List<KeyRecord> newest, List<KeyRecord> others) {
    Collection<KeyRecord> winners = others.isEmpty() ? newest : winners(store, newest, others);
    indexes.add(store, winners);
    segments.beforeChanges(winners);
    for (KeyRecord record : winners) {
      byte[] key = StoreFormat.recordKey(record.key());
      byte[] stored = StoreFormat.record(record);
      segments.noteChange(store, key, stored);
      store.put(key, stored);
      if (!markedForIntents && (record.intent() != null || record.key().space() == Key.DECISIONS)) {
        store.put(new byte[] {StoreFormat.HELD_INTENTS}, new byte[0]);
        markedForIntents = true;
      }
    }
    for (KeyRecord record : newest) {
      forget(record.key());
      // An intent has another size in the store, and a read must be told the one that it must ask
      // for.
      if (record.intent() == null) {
        remember(record, record.valueBytes());
      }
    }
    for (KeyRecord record : others) {
      forget(record.key());
    }
  }

  static boolean hasHeldIntents(Transaction store) {
    return store.get(new byte[] {StoreFormat.HELD_INTENTS}) != null;
  }

  private static Collection<KeyRecord> winners(
      Transaction store, List<KeyRecord> newest, List<KeyRecord> others) {
    Map<Key, KeyRecord> winners = new LinkedHashMap<>();
    newest.forEach(record -> winners.put(record.key(), record));
    StoredStamps stamps = new StoredStamps(store, others);
    for (KeyRecord record : others) {
      Stamp present = stamps.of(record.key());
      if (present == null || record.stamp().isAfter(present)) {
        winners.merge(record.key(), record, (a, b) -> b.stamp().isAfter(a.stamp()) ? b : a);
      }
    }
    return winners.values();
  }

  void remove(Transaction store, List<KeyRecord> records) {
    List<KeyRecord> unchanged = new ArrayList<>();
    for (KeyRecord record : records) {
      byte[] present = store.get(StoreFormat.recordKey(record.key()));
      if (present != null && StoreFormat.readStamp(present).equals(record.stamp())) {
        unchanged.add(StoreFormat.readRecordWithoutBytes(record.key(), present));
      }
      forget(record.key());
    }
    segments.beforeChanges(records);
    for (KeyRecord record : unchanged) {
      byte[] key = StoreFormat.recordKey(record.key());
      indexes.remove(store, record);
      segments.noteChange(store, key, null);
      store.delete(key);
    }
  }

  void drop(Transaction store, Range range) {
    store.deleteRange(
        StoreFormat.recordKey(Key.firstAt(range.first())),
        StoreFormat.recordKeyAfter(range.last()));
    segments.noteDrop(store, range);
    large.keySet().removeIf(key -> range.contains(key.point()));
  }

  private void remember(KeyRecord record, int valueBytes) {
    if (valueBytes >= largeBytes) {
      large.put(record.key(), new Held(record.withoutBytes(), valueBytes));
      if (large.size() > MOST_REMEMBERED) {
        large.remove(large.keySet().iterator().next());
      }
    }
  }

  private void forget(Key key) {
    if (!large.isEmpty()) {
      large.remove(key);
    }
  }

  /** One page, with its values. */
  public static Scanned scan(Transaction store, Span span) {
    return new Selection(span, ReadBudget.NO_LIMIT).page(store);
  }

  static Digested digest(Transaction store, Span span) {
    Scanned page = new Selection(span, 0).page(store);
    List<KeyRecord> upkeep = page.records().stream().filter(KeyRecord::needsUpkeep).toList();
    return new Digested(hash(page.records()), upkeep, page.next());
  }

  /** The hash of these records' keys and stamps, as a digest has it. */
  public static Point hash(List<KeyRecord> records) {
    int bytes = 0;
    for (KeyRecord record : records) {
      bytes += record.key().bytes() + Long.BYTES;
    }
    ByteBuffer summary = ByteBuffer.allocate(bytes);
    for (KeyRecord record : records) {
      record.key().write(summary).putLong(record.stamp().bits());
    }
    return Point.hash(summary.array());
  }
}

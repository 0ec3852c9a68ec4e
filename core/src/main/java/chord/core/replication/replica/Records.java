package chord.core.replication.replica;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.RecordFormat;
import chord.core.replication.ReplicaMessage.Digested;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.replication.StoredRecord;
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

  /** By stored key, the least recently used first. */
  private final Map<Bytes, Held> large = new LinkedHashMap<>(16, 0.75f, true);

  private boolean markedForIntents;

  Records(Settings settings, Segments segments, Indexes indexes) {
    this.indexes = indexes;
    this.segments = segments;
    this.largeBytes = (long) SMALL_READS * settings.smallRead();
  }

  Held read(Transaction store, Key key, int limit) {
    byte[] storedKey = RecordFormat.recordKey(key);
    Held known = large.isEmpty() ? null : large.get(Bytes.wrap(storedKey));
    if (known != null && known.omittedBytes() > limit) {
      return known;
    }
    byte[] bytes = store.get(storedKey);
    if (bytes == null) {
      return new Held(null, 0);
    }
    remember(new StoredRecord(storedKey, bytes));
    int size = RecordFormat.valueBytes(bytes);
    return size <= limit
        ? new Held(RecordFormat.readRecord(key, bytes), 0)
        : new Held(RecordFormat.readRecordWithoutBytes(key, bytes), size);
  }

  /**
   * Keeps the record with the highest stamp of each key.
   *
   * @param newest each above all that is stored under its key, and above those before it here
   * @param others records of which that is not known
   */
  void write(Transaction store, List<StoredRecord> newest, List<StoredRecord> others) {
    Collection<StoredRecord> winners = others.isEmpty() ? newest : winners(store, newest, others);
    indexes.add(store, winners);
    segments.beforeChanges(winners);
    for (StoredRecord record : winners) {
      segments.noteChange(store, record.storedKey(), record.bytes());
      store.put(record.storedKey(), record.bytes());
      if (!markedForIntents && (record.hasIntent() || record.space() == Key.DECISIONS)) {
        store.put(new byte[] {StoreFormat.HELD_INTENTS}, new byte[0]);
        markedForIntents = true;
      }
      forget(record.storedKey());
      // A record with an intent is soon replaced.
      if (!record.hasIntent()) {
        remember(record);
      }
    }
  }

  static boolean hasHeldIntents(Transaction store) {
    return store.get(new byte[] {StoreFormat.HELD_INTENTS}) != null;
  }

  private static Collection<StoredRecord> winners(
      Transaction store, List<StoredRecord> newest, List<StoredRecord> others) {
    Map<Bytes, StoredRecord> winners = new LinkedHashMap<>();
    newest.forEach(record -> winners.put(Bytes.wrap(record.storedKey()), record));
    StoredStamps stamps = new StoredStamps(store, others);
    for (StoredRecord record : others) {
      Stamp present = stamps.of(record.storedKey());
      if (present == null || record.stamp().isAfter(present)) {
        winners.merge(
            Bytes.wrap(record.storedKey()), record, (a, b) -> b.stamp().isAfter(a.stamp()) ? b : a);
      }
    }
    return winners.values();
  }

  void remove(Transaction store, List<KeyRecord> records) {
    List<StoredRecord> unchanged = new ArrayList<>();
    for (KeyRecord record : records) {
      byte[] key = RecordFormat.recordKey(record.key());
      byte[] present = store.get(key);
      if (present != null && RecordFormat.readStamp(present).equals(record.stamp())) {
        unchanged.add(new StoredRecord(key, present));
      }
    }
    segments.beforeChanges(unchanged);
    for (StoredRecord record : unchanged) {
      indexes.remove(store, record);
      segments.noteChange(store, record.storedKey(), null);
      store.delete(record.storedKey(), record.bytes());
      forget(record.storedKey());
    }
  }

  void drop(Transaction store, Range range) {
    store.deleteRange(
        RecordFormat.recordKey(Key.firstAt(range.first())),
        RecordFormat.recordKeyAfter(range.last()));
    segments.noteDrop(store, range);
    large.values().removeIf(held -> range.contains(requireNonNull(held.record()).key().point()));
  }

  private void remember(StoredRecord record) {
    int size = RecordFormat.valueBytes(record.bytes());
    if (size >= largeBytes) {
      large.put(Bytes.wrap(record.storedKey()), new Held(record.decodeWithoutBytes(), size));
      if (large.size() > MOST_REMEMBERED) {
        large.remove(large.keySet().iterator().next());
      }
    }
  }

  private void forget(byte[] storedKey) {
    if (!large.isEmpty()) {
      large.remove(Bytes.wrap(storedKey));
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

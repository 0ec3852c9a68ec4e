package chord.core.replication.replica;

import chord.core.id.Bytes;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.KeyspaceSize;
import chord.core.replication.RecordFormat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The records whose stored keys are in [start, end), as they were last counted.
 *
 * @param records all of them, tombstones and internal ones too: what it costs to count them again
 * @param storedBytes the same in bytes
 * @param sizes only what users call keys: plain and always-writable keys, and tables' items, that
 *     have a value
 */
record Segment(Bytes start, Bytes end, long records, long storedBytes, List<KeyspaceSize> sizes) {
  static Segment empty(Bytes start, Bytes end) {
    return new Segment(start, end, 0, 0, List.of());
  }

  /** Counts it again, or only its first part if it has outgrown these limits. */
  Segment recount(Transaction store, long mostRecords, long mostBytes) {
    Count count = new Count(end, mostRecords, mostBytes);
    store.scan(start.unwrap(), end.unwrap(), count);
    return new Segment(start, count.end, count.records, count.bytes, count.sizes.toList());
  }

  /** The same once a record has been replaced. Null stands for none. */
  Segment replacing(byte[] storedKey, byte @Nullable [] before, byte @Nullable [] after) {
    Count gone = Count.of(storedKey, before);
    Count come = Count.of(storedKey, after);
    return new Segment(
        start,
        end,
        records - gone.records + come.records,
        storedBytes - gone.bytes + come.bytes,
        come.sizes.add(sizes).subtract(gone.sizes.toList()).toList());
  }

  /** What is left after its first part, with a guess at its sizes until it is counted. */
  Segment after(Segment first) {
    return new Segment(
        first.end,
        end,
        Math.max(0, records - first.records),
        Math.max(0, storedBytes - first.storedBytes),
        new KeyspaceSize.Sum().add(sizes).subtract(first.sizes).toList());
  }

  Segment endingAt(Bytes other) {
    return new Segment(start, other, records, storedBytes, sizes);
  }

  Segment join(Segment next) {
    return new Segment(
        start,
        next.end,
        records + next.records,
        storedBytes + next.storedBytes,
        new KeyspaceSize.Sum().add(sizes).add(next.sizes).toList());
  }

  /** As {@link StoreFormat} describes it. */
  byte[] toBytes(boolean dirty) {
    ByteBuffer out = ByteBuffer.allocate(17 + 24 * sizes.size());
    out.put((byte) (dirty ? 1 : 0)).putLong(records).putLong(storedBytes);
    sizes.forEach(size -> out.putLong(size.keyspace()).putLong(size.keys()).putLong(size.bytes()));
    return out.array();
  }

  static boolean isDirty(byte[] stored) {
    return stored[0] != 0;
  }

  static Segment read(Bytes start, Bytes end, byte[] stored) {
    ByteBuffer in = ByteBuffer.wrap(stored).position(1);
    long records = in.getLong();
    long storedBytes = in.getLong();
    List<KeyspaceSize> sizes = new ArrayList<>();
    while (in.hasRemaining()) {
      sizes.add(new KeyspaceSize(in.getLong(), in.getLong(), in.getLong()));
    }
    return new Segment(start, end, records, storedBytes, List.copyOf(sizes));
  }

  private static final class Count implements BiPredicate<byte[], byte[]> {
    final KeyspaceSize.Sum sizes = new KeyspaceSize.Sum();
    final long mostRecords;
    final long mostBytes;
    Bytes end;
    long records;
    long bytes;

    Count(Bytes end, long mostRecords, long mostBytes) {
      this.end = end;
      this.mostRecords = mostRecords;
      this.mostBytes = mostBytes;
    }

    static Count of(byte[] storedKey, byte @Nullable [] stored) {
      Count count = new Count(Bytes.EMPTY, 1, 0);
      if (stored != null) {
        count.test(storedKey, stored);
      }
      return count;
    }

    @Override
    public boolean test(byte[] storedKey, byte[] stored) {
      if (records > 0 && (records >= mostRecords || bytes + stored.length > mostBytes)) {
        end = Bytes.wrap(storedKey);
        return false;
      }
      records++;
      bytes += stored.length;
      Key key = RecordFormat.readRecordKey(storedKey);
      int valueBytes = RecordFormat.presentValueBytes(key, stored);
      int keyBytes = key.name().size() + key.sortKey().size();
      if (valueBytes >= 0 && (key.space() == Key.PLAIN || key.space() == Key.ALWAYS_WRITABLE)) {
        sizes.add(KeyspaceSize.PLAIN, 1, keyBytes + valueBytes);
      } else if (valueBytes >= 0 && key.space() == Key.ITEMS && key.name().size() >= Long.BYTES) {
        long keyspace = ByteBuffer.wrap(key.name().unwrap()).getLong();
        sizes.add(keyspace, 1, keyBytes - Long.BYTES + valueBytes);
      }
      return true;
    }
  }
}

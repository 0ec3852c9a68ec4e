package chord.adapter.rocksdb;

import chord.core.id.Bytes;
import chord.core.port.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * A write buffer in front of RocksDB: the changes since the last checkpoint, which reads see on top
 * of the database. RocksDB's indexed batch would do that, but it cannot delete a range.
 *
 * <p>Changes are sorted only when a scan or a checkpoint needs that. Sorting many at once is much
 * cheaper than inserting each into a tree that the CPU's cache has meanwhile dropped.
 */
final class Overlay implements Store.Transaction {
  /** Told from an empty value by identity. */
  private static final byte[] DELETED = new byte[0];

  private static final int SMALL_BYTES = 4 << 10;

  /** What a change adds to a batch, at most, beyond its key and value. */
  private static final int CHANGE_OVERHEAD = 16;

  /** RocksDB reads these in place. For each array, it would allocate a copy. */
  private final ByteBuffer smallKey = ByteBuffer.allocateDirect(SMALL_BYTES);

  private final ByteBuffer smallValue = ByteBuffer.allocateDirect(SMALL_BYTES);

  private final RocksDB rocks;
  private final Function<Exception, StoreException> failure;
  private final List<KeyRange> dropped = new ArrayList<>();

  /** Each is newer than any dropped range that holds its key. */
  private final NavigableMap<byte[], byte[]> sorted = new TreeMap<>(Arrays::compareUnsigned);

  /** Newer than the sorted ones. */
  private final Map<Bytes, byte[]> unsorted = new HashMap<>();

  /** Room for the next batch, which would otherwise be copied each time that it grows. */
  private int batchBytes = CHANGE_OVERHEAD;

  Overlay(RocksDB rocks, Function<Exception, StoreException> failure) {
    this.rocks = rocks;
    this.failure = failure;
  }

  boolean isEmpty() {
    return unsorted.isEmpty() && sorted.isEmpty() && dropped.isEmpty();
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] value = unsorted.get(Bytes.wrap(key));
    if (value == null) {
      value = sorted.get(key);
    }
    if (value == null && droppedRangeOf(key) == null) {
      try {
        value = rocks.get(key);
      } catch (RocksDBException e) {
        throw failure.apply(e);
      }
    }

    return value == DELETED ? null : value;
  }

  @Override
  public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    scan(from, to, true, visitor);
  }

  @Override
  public void scanBackwards(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    scan(from, to, false, visitor);
  }

  private void scan(byte[] from, byte[] to, boolean forwards, BiPredicate<byte[], byte[]> visitor) {
    try (Slice start = new Slice(from);
        Slice end = new Slice(to);
        ReadOptions options =
            new ReadOptions()
                .setIterateLowerBound(start)
                .setIterateUpperBound(end)
                .setFillCache(false);
        RocksIterator stored = rocks.newIterator(options)) {
      NavigableMap<byte[], byte[]> changed = changes().subMap(from, true, to, false);
      changed = forwards ? changed : changed.descendingMap();
      Map.Entry<byte[], byte[]> change = changed.firstEntry();
      if (forwards) {
        stored.seek(from);
      } else {
        stored.seekToLast();
      }
      for (byte[] key = surviving(stored, forwards); key != null || change != null; ) {
        int order =
            change == null
                ? 1
                : key == null ? -1 : changed.comparator().compare(change.getKey(), key);
        if (change != null && order <= 0) {
          if (!show(change.getKey(), change.getValue(), visitor)) {
            return;
          }
          change = changed.higherEntry(change.getKey());
        } else if (key != null && !show(key, stored.value(), visitor)) {
          return;
        }
        if (order >= 0) {
          if (forwards) {
            stored.next();
          } else {
            stored.prev();
          }
          key = surviving(stored, forwards);
        }
      }
    } catch (RocksDBException e) {
      throw failure.apply(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    byte[] old = unsorted.put(Bytes.wrap(key), value);
    batchBytes += value.length + (old == null ? CHANGE_OVERHEAD + key.length : -old.length);
  }

  @Override
  public void delete(byte[] key) {
    put(key, DELETED);
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    changes().subMap(from, to).clear();
    dropped.add(new KeyRange(from, to, true));
  }

  /**
   * Gives the changes to the database in one atomic write, and returns once that is on the disk.
   */
  void commit() {
    try (WriteOptions synced = new WriteOptions().setSync(true);
        WriteBatch batch = new WriteBatch(batchBytes)) {
      for (KeyRange range : dropped) {
        batch.deleteRange(range.from(), range.to());
      }
      for (Map.Entry<byte[], byte[]> change : sorted.entrySet()) {
        add(batch, change.getKey(), change.getValue());
      }
      // Sorting a list is cheaper than building a tree that is about to be dropped.
      List<Map.Entry<Bytes, byte[]>> newer = new ArrayList<>(unsorted.entrySet());
      newer.sort(Map.Entry.comparingByKey());
      for (Map.Entry<Bytes, byte[]> change : newer) {
        add(batch, change.getKey().unwrap(), change.getValue());
      }
      rocks.write(synced, batch);
    } catch (RocksDBException e) {
      throw failure.apply(e);
    }
    unsorted.clear();
    sorted.clear();
    dropped.clear();
    batchBytes = CHANGE_OVERHEAD;
  }

  private void add(WriteBatch batch, byte[] key, byte[] value) throws RocksDBException {
    if (value == DELETED) {
      batch.delete(key);
    } else if (Math.max(key.length, value.length) <= SMALL_BYTES) {
      batch.put(smallKey.clear().put(key).flip(), smallValue.clear().put(value).flip());
    } else {
      batch.put(key, value);
    }
  }

  private NavigableMap<byte[], byte[]> changes() {
    if (!unsorted.isEmpty()) {
      unsorted.forEach((key, value) -> sorted.put(key.unwrap(), value));
      unsorted.clear();
    }
    return sorted;
  }

  private static boolean show(byte[] key, byte[] value, BiPredicate<byte[], byte[]> visitor) {
    return value == DELETED || visitor.test(key, value);
  }

  /** Moves the iterator past dropped ranges, and returns its key, or null at the end. */
  private byte @Nullable [] surviving(RocksIterator stored, boolean forwards)
      throws RocksDBException {
    while (stored.isValid()) {
      byte[] key = stored.key();
      KeyRange range = droppedRangeOf(key);
      if (range == null) {
        return key;
      }
      if (forwards) {
        stored.seek(range.to());
      } else if (Arrays.equals(key, range.from())) {
        stored.prev();
      } else {
        stored.seekForPrev(range.from());
      }
    }
    // A read error also ends the iteration, and must not pass for the end of the range.
    stored.status();
    return null;
  }

  private @Nullable KeyRange droppedRangeOf(byte[] key) {
    for (KeyRange range : dropped) {
      if (range.contains(key)) {
        return range;
      }
    }
    return null;
  }
}

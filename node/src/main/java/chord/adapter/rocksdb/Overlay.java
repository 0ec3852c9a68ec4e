package chord.adapter.rocksdb;

import chord.core.port.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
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
 */
final class Overlay implements Store.Transaction {
  /**
   * Only one get in this many adds what it reads to the block cache. In a large store most blocks
   * are evicted unread, and one that is read often soon gets in all the same.
   */
  private static final int GETS_PER_ADMISSION = 7;

  private static final ReadOptions NO_ADMISSION = new ReadOptions().setFillCache(false);

  private final RocksDB rocks;
  private final Function<Exception, StoreException> failure;
  private final List<KeyRange> dropped = new ArrayList<>();

  private final ChangeLog log = new ChangeLog();

  /** Each is newer than any dropped range that holds its key. */
  private final LatestChanges changes = new LatestChanges(log);

  private long gets;

  Overlay(RocksDB rocks, Function<Exception, StoreException> failure) {
    this.rocks = rocks;
    this.failure = failure;
  }

  boolean isEmpty() {
    return log.end() == 0 && dropped.isEmpty();
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    int change = changes.find(key);
    if (change != LatestChanges.NONE) {
      return log.value(change);
    }
    try {
      if (droppedRangeOf(key) != null) {
        return null;
      }
      return ++gets % GETS_PER_ADMISSION == 0 ? rocks.get(key) : rocks.get(NO_ADMISSION, key);
    } catch (RocksDBException e) {
      throw failure.apply(e);
    }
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
      int step = forwards ? 1 : -1;
      int rank = forwards ? changes.rankOf(from) : changes.rankOf(to) - 1;
      int left = Math.max(0, changes.rankOf(to) - changes.rankOf(from));
      if (forwards) {
        stored.seek(from);
      } else {
        stored.seekToLast();
      }
      for (byte[] key = surviving(stored, forwards); key != null || left > 0; ) {
        int order = left == 0 ? 1 : key == null ? -1 : step * log.compareKey(changes.at(rank), key);
        if (order <= 0) {
          byte[] value = log.value(changes.at(rank));
          if (value != null && !visitor.test(log.key(changes.at(rank)), value)) {
            return;
          }
          rank += step;
          left--;
        } else if (key != null && !visitor.test(key, stored.value())) {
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
    log.add(key, value);
  }

  @Override
  public void delete(byte[] key) {
    log.add(key, null);
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    changes.forget(from, to);
    dropped.add(new KeyRange(from, to, true));
  }

  /**
   * Gives the changes to the database in one atomic write, and returns once that is on the disk.
   */
  void commit() {
    int keys = changes.size();
    // With room for all, or the batch would be copied each time that it grows.
    int bytes = IntStream.range(0, keys).map(rank -> log.batchBytes(changes.at(rank))).sum();
    try (WriteOptions synced = new WriteOptions().setSync(true);
        WriteBatch batch = new WriteBatch(bytes)) {
      for (KeyRange range : dropped) {
        batch.deleteRange(range.from(), range.to());
      }
      for (int rank = 0; rank < keys; rank++) {
        log.addTo(batch, changes.at(rank));
      }
      rocks.write(synced, batch);
    } catch (RocksDBException e) {
      throw failure.apply(e);
    }
    log.clear();
    changes.clear();
    dropped.clear();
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

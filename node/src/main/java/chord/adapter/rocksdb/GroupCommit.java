package chord.adapter.rocksdb;

import chord.core.port.Store;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Slice;
import org.rocksdb.WriteBatch;

/**
 * Consecutive transactions that become durable together, in one atomic write.
 *
 * <p>Until then their changes lie over the database, for later ones to read. RocksDB's indexed
 * batch would do that, but it cannot delete a range.
 */
final class GroupCommit implements Store.Transaction {
  /** Told from an empty value by identity. */
  private static final byte[] DELETED = new byte[0];

  private static final class Span {
    final byte[] from;
    final byte[] to;

    Span(byte[] from, byte[] to) {
      this.from = from;
      this.to = to;
    }
  }

  private final Database database;
  private final List<Span> dropped = new ArrayList<>();

  /** Each is newer than any dropped span that holds its key. */
  private final NavigableMap<byte[], byte[]> changes = new TreeMap<>(Arrays::compareUnsigned);

  private long bytes;

  GroupCommit(Database database) {
    this.database = database;
  }

  /** How much has been read and written, all of which may be held in memory until the commit. */
  long bytes() {
    return bytes;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] value = changes.get(key);
    if (value == null && spanHolding(key) == null) {
      try {
        value = database.rocks().get(key);
      } catch (RocksDBException e) {
        throw database.failure(e);
      }
    }
    bytes += value == null ? 0 : value.length;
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
        RocksIterator stored = database.rocks().newIterator(options)) {
      NavigableMap<byte[], byte[]> changed = changes.subMap(from, true, to, false);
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
      throw database.failure(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    changes.put(key, value);
    bytes += key.length + value.length;
  }

  @Override
  public void delete(byte[] key) {
    put(key, DELETED);
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    changes.subMap(from, to).clear();
    dropped.add(new Span(from, to));
  }

  /** Returns once the changes, if there are any, are on the disk. */
  void commit() {
    if (changes.isEmpty() && dropped.isEmpty()) {
      return;
    }
    try (WriteBatch batch = new WriteBatch()) {
      for (Span span : dropped) {
        batch.deleteRange(span.from, span.to);
      }
      for (Map.Entry<byte[], byte[]> change : changes.entrySet()) {
        if (change.getValue() == DELETED) {
          batch.delete(change.getKey());
        } else {
          batch.put(change.getKey(), change.getValue());
        }
      }
      database.writeSynced(batch);
    } catch (RocksDBException e) {
      throw database.failure(e);
    }
  }

  private boolean show(byte[] key, byte[] value, BiPredicate<byte[], byte[]> visitor) {
    bytes += key.length + value.length;
    return value == DELETED || visitor.test(key, value);
  }

  /** Moves the iterator past dropped spans, and returns its key, or null at the end. */
  private byte @Nullable [] surviving(RocksIterator stored, boolean forwards)
      throws RocksDBException {
    while (stored.isValid()) {
      byte[] key = stored.key();
      Span span = spanHolding(key);
      if (span == null) {
        return key;
      }
      if (forwards) {
        stored.seek(span.to);
      } else if (Arrays.equals(key, span.from)) {
        stored.prev();
      } else {
        stored.seekForPrev(span.from);
      }
    }
    // A read error also ends the iteration, and must not pass for the end of the range.
    stored.status();
    return null;
  }

  private @Nullable Span spanHolding(byte[] key) {
    for (Span span : dropped) {
      if (Arrays.compareUnsigned(span.from, key) <= 0 && Arrays.compareUnsigned(key, span.to) < 0) {
        return span;
      }
    }
    return null;
  }
}

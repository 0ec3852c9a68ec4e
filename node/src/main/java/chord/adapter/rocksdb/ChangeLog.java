package chord.adapter.rocksdb;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * Changes in the order in which they were made. They lie end to end in one array, so adding one
 * follows no pointer, and leaves the garbage collector nothing to copy. A change is named by where
 * it starts.
 *
 * <pre>
 * change  keyLength:4 valueLength:4 key [value]
 * </pre>
 *
 * <p>A value's length of -1 deletes the key. A large value is not copied: a length of -2 stands for
 * the first of them, -3 for the second, and so on.
 */
final class ChangeLog {
  private static final int HEADER = 2 * Integer.BYTES;
  private static final int DELETED = -1;
  private static final int SMALL_BYTES = 4 << 10;

  /** What a change adds to a batch, at most, beyond what it takes here. */
  private static final int BATCH_OVERHEAD = 16;

  /** A full journal, and the commit that did not fit in it. A larger array is not kept. */
  private static final int MOST_KEPT = Journal.SIZE + Journal.MAX_ENTRY;

  /** How often the first array doubles on its way to that size. */
  private static final int DOUBLINGS = 10;

  private static final long MIXER = 0x9E3779B97F4A7C15L;

  /** So that nobody can choose keys whose hashes collide. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  /** RocksDB reads these in place. For each array, it would allocate a copy. */
  private final ByteBuffer smallKey = ByteBuffer.allocateDirect(SMALL_BYTES);

  private final ByteBuffer smallValue = ByteBuffer.allocateDirect(SMALL_BYTES);
  private final List<byte[]> largeValues = new ArrayList<>();
  private ByteBuffer log = ByteBuffer.allocate(MOST_KEPT >> DOUBLINGS);

  /** A null value deletes the key. */
  void add(byte[] key, byte @Nullable [] value) {
    int size = HEADER + key.length + (value == null ? 0 : Math.min(value.length, SMALL_BYTES));
    if (log.remaining() < size) {
      log = ByteBuffer.allocate(Math.max(2 * log.capacity(), end() + size)).put(log.flip());
    }
    log.putInt(key.length);
    if (value == null) {
      log.putInt(DELETED).put(key);
    } else if (value.length <= SMALL_BYTES) {
      log.putInt(value.length).put(key).put(value);
    } else {
      largeValues.add(value);
      log.putInt(DELETED - largeValues.size()).put(key);
    }
  }

  /** Where the next change will start. The first starts at 0. */
  int end() {
    return log.position();
  }

  int after(int change) {
    return keyEnd(change) + Math.max(0, valueLength(change));
  }

  byte[] key(int change) {
    return Arrays.copyOfRange(log.array(), change + HEADER, keyEnd(change));
  }

  /** Null if the change deletes its key. */
  byte @Nullable [] value(int change) {
    int length = valueLength(change);
    if (length >= 0) {
      return Arrays.copyOfRange(log.array(), keyEnd(change), after(change));
    }
    return length == DELETED ? null : largeValues.get(DELETED - length - 1);
  }

  /** Four bytes of the change's key, padded with zeros, as a number that sorts as they do. */
  int keyBytes(int change, int from) {
    int bytes = 0;
    for (int i = from; i < from + Integer.BYTES; i++) {
      bytes = bytes << 8 | (i < log.getInt(change) ? log.get(change + HEADER + i) & 0xff : 0);
    }
    return bytes ^ Integer.MIN_VALUE;
  }

  int compareKeys(int left, int right) {
    byte[] all = log.array();
    return Arrays.compareUnsigned(
        all, left + HEADER, keyEnd(left), all, right + HEADER, keyEnd(right));
  }

  int compareKey(int change, byte[] key) {
    return Arrays.compareUnsigned(log.array(), change + HEADER, keyEnd(change), key, 0, key.length);
  }

  int hashKey(int change) {
    return hash(log, change + HEADER, keyEnd(change));
  }

  int hash(byte[] key) {
    return hash(ByteBuffer.wrap(key), 0, key.length);
  }

  /** At most how many bytes the change takes in a batch. */
  int batchBytes(int change) {
    byte[] large = valueLength(change) < DELETED ? value(change) : null;
    return BATCH_OVERHEAD + after(change) - change + (large == null ? 0 : large.length);
  }

  void addTo(WriteBatch batch, int change) throws RocksDBException {
    int keyLength = log.getInt(change);
    int valueLength = valueLength(change);
    if (valueLength == DELETED) {
      batch.delete(key(change));
    } else if (valueLength < 0 || keyLength > SMALL_BYTES) {
      batch.put(key(change), value(change));
    } else {
      batch.put(
          smallKey.clear().put(log.array(), change + HEADER, keyLength).flip(),
          smallValue.clear().put(log.array(), keyEnd(change), valueLength).flip());
    }
  }

  void clear() {
    log = log.capacity() > MOST_KEPT ? ByteBuffer.allocate(MOST_KEPT) : log.clear();
    largeValues.clear();
  }

  private int keyEnd(int change) {
    return change + HEADER + log.getInt(change);
  }

  private int valueLength(int change) {
    return log.getInt(change + Integer.BYTES);
  }

  private int hash(ByteBuffer bytes, int from, int to) {
    long hash = seed + to - from;
    for (int at = from; at < to; ) {
      boolean whole = to - at >= Long.BYTES;
      hash = (hash ^ (whole ? bytes.getLong(at) : bytes.get(at))) * MIXER;
      hash ^= hash >>> Integer.SIZE;
      at += whole ? Long.BYTES : 1;
    }
    return (int) hash;
  }
}

package chord.core.replication.replica;

import chord.core.id.Point;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Remembers the keys whose entries in one index are in the store, so that an overwrite need neither
 * read nor write them. It may forget any key. It tells keys apart by 128 bits of their points,
 * which are hashes already, mixed with their names and spaces.
 *
 * <p>It is one array and not a set of objects, so a test costs one miss of the CPU's cache, and the
 * garbage collector has nothing to copy. When it is crowded it starts afresh at twice the size, if
 * it may.
 */
final class KnownEntries {
  /** A bucket holds four keys, each as two numbers of which the first is odd. */
  private static final int BUCKET = 8;

  private static final int MOST_BYTES = 8 << 20;
  private static final int AFTER_POINT = 1 + Point.BYTES;
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private final long mostBytes;
  private long[] slots = new long[BUCKET];
  private long added;

  /** Takes no more memory than the budget, or than 8 MiB. */
  KnownEntries(long budget) {
    this.mostBytes = Math.min(MOST_BYTES, budget);
  }

  /** Remembers the key, and tells whether it was unknown. */
  boolean add(byte[] storedKey) {
    long first = first(storedKey);
    long second = second(storedKey);
    if (find(first, second) >= 0) {
      return false;
    }
    if (++added > slots.length / BUCKET && 2L * slots.length * Long.BYTES <= mostBytes) {
      slots = new long[2 * slots.length];
      added = 1;
    }
    // The newest goes first, and the oldest drops out.
    int bucket = bucketOf(second);
    System.arraycopy(slots, bucket, slots, bucket + 2, BUCKET - 2);
    slots[bucket] = first;
    slots[bucket + 1] = second;
    return true;
  }

  void remove(byte[] storedKey) {
    int slot = find(first(storedKey), second(storedKey));
    if (slot >= 0) {
      slots[slot] = 0;
    }
  }

  void clear() {
    Arrays.fill(slots, 0);
    added = 0;
  }

  private int find(long first, long second) {
    int bucket = bucketOf(second);
    for (int slot = bucket; slot < bucket + BUCKET; slot += 2) {
      if (slots[slot] == first && slots[slot + 1] == second) {
        return slot;
      }
    }
    return -1;
  }

  private int bucketOf(long second) {
    return (int) second & (slots.length - BUCKET);
  }

  private static long first(byte[] storedKey) {
    return ByteBuffer.wrap(storedKey).getLong(AFTER_POINT - 2 * Long.BYTES) | 1;
  }

  private static long second(byte[] storedKey) {
    long rest = 0;
    for (int i = AFTER_POINT; i < storedKey.length; i++) {
      rest = 31 * rest + storedKey[i];
    }
    return ByteBuffer.wrap(storedKey).getLong(AFTER_POINT - Long.BYTES) ^ (rest * MIXER);
  }
}

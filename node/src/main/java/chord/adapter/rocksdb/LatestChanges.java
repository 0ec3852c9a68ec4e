package chord.adapter.rocksdb;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Finds the latest change of each key in a {@link ChangeLog}: by hash for a get, and in key order
 * for a scan or a checkpoint.
 *
 * <p>Neither index is kept up as changes are added, since most are never read. Taking many in at
 * once is much cheaper than putting each into a structure that the CPU's cache has since dropped.
 */
final class LatestChanges {
  static final int NONE = -1;

  private static final int LEAST_SLOTS = 64;

  /** Fewer keys than this, or keys with a longer start in common, are compared whole. */
  private static final int LEAST_RUN = 8;

  private static final int MOST_DEPTH = 64;

  private final ChangeLog log;

  /** Open addressing. A slot holds a hash in its high half, and a change plus one in its low. */
  private long[] slots = new long[LEAST_SLOTS];

  private int keys;
  private int hashedTo;
  private int[] sorted = {};
  private int sortedKeys;
  private int sortedTo;

  LatestChanges(ChangeLog log) {
    this.log = log;
  }

  /** The key's latest change, or {@link #NONE}. */
  int find(byte[] key) {
    hashNewChanges();
    return changeIn(slots[slotOf(log.hash(key), change -> log.compareKey(change, key))]);
  }

  /** How many keys have a change. */
  int size() {
    sortNewChanges();
    return sortedKeys;
  }

  /** How many of the keys sort before this one. */
  int rankOf(byte[] key) {
    sortNewChanges();
    int found = search(change -> log.compareKey(change, key));
    return found >= 0 ? found : ~found;
  }

  /** The latest change of the key with this rank. Nothing may have been added since it was got. */
  int at(int rank) {
    return sorted[rank];
  }

  /** Forgets the changes of the keys in [from, to). */
  void forget(byte[] from, byte[] to) {
    int low = rankOf(from);
    int high = rankOf(to);
    if (low < high) {
      System.arraycopy(sorted, high, sorted, low, sortedKeys - high);
      sortedKeys -= high - low;
      Arrays.fill(slots, 0);
      keys = 0;
      Arrays.stream(sorted, 0, sortedKeys).forEach(this::hash);
    }
  }

  /** The log has been cleared. The next changes will likely be about as many. */
  void clear() {
    if (slots.length > LEAST_SLOTS && keys < slots.length / 16) {
      slots = new long[slots.length / 2];
    } else {
      Arrays.fill(slots, 0);
    }
    sorted = new int[0];
    keys = 0;
    hashedTo = 0;
    sortedKeys = 0;
    sortedTo = 0;
  }

  private void hashNewChanges() {
    for (; hashedTo < log.end(); hashedTo = log.after(hashedTo)) {
      hash(hashedTo);
    }
  }

  private void hash(int change) {
    if (2 * keys >= slots.length) {
      long[] old = slots;
      slots = new long[2 * old.length];
      for (long entry : old) {
        if (entry != 0) {
          slots[slotOf(hashIn(entry), other -> 1)] = entry; // No two have the same key.
        }
      }
    }
    int hash = log.hashKey(change);
    int slot = slotOf(hash, other -> log.compareKeys(other, change));
    keys += slots[slot] == 0 ? 1 : 0;
    slots[slot] = (long) hash << Integer.SIZE | (change + 1);
  }

  /** The slot of the change that compares as 0, or else the free one where it belongs. */
  private int slotOf(int hash, IntUnaryOperator compare) {
    int slot = hash & (slots.length - 1);
    while (slots[slot] != 0
        && (hashIn(slots[slot]) != hash || compare.applyAsInt(changeIn(slots[slot])) != 0)) {
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }

  private static int hashIn(long entry) {
    return (int) (entry >> Integer.SIZE);
  }

  private static int changeIn(long entry) {
    return (int) entry - 1;
  }

  /** Merges from the back, so each stretch of the old ones moves once. */
  private void sortNewChanges() {
    if (sortedTo == log.end()) {
      return;
    }
    hashNewChanges();
    int[] fresh = unsorted();
    sort(fresh, 0, fresh.length, 0);
    if (sorted.length < keys) {
      sorted = Arrays.copyOf(sorted, Math.max(keys, 2 * sorted.length));
    }
    int placed = keys;
    for (int i = fresh.length - 1; i >= 0; i--) {
      int change = fresh[i];
      int found = search(other -> log.compareKeys(other, change));
      int above = found >= 0 ? found + 1 : ~found;
      placed -= sortedKeys - above;
      System.arraycopy(sorted, above, sorted, placed, sortedKeys - above);
      sorted[--placed] = change;
      sortedKeys = found >= 0 ? found : above;
    }
    sortedKeys = keys;
    sortedTo = log.end();
  }

  /** The latest changes that are not yet sorted. */
  private int[] unsorted() {
    if (sortedTo == 0) {
      return Arrays.stream(slots)
          .filter(entry -> entry != 0)
          .mapToInt(LatestChanges::changeIn)
          .toArray();
    }
    return IntStream.iterate(sortedTo, change -> change < log.end(), log::after)
        .filter(change -> isLatest(change))
        .toArray();
  }

  private boolean isLatest(int change) {
    IntUnaryOperator compare = other -> other == change ? 0 : log.compareKeys(other, change);
    return changeIn(slots[slotOf(log.hashKey(change), compare)]) == change;
  }

  /**
   * Sorts changes whose keys differ, but not before {@code depth}. Four bytes at a time sort as
   * plain numbers. Most keys begin with a hash, so their first four decide.
   */
  private void sort(int[] changes, int from, int to, int depth) {
    long[] byBytes = new long[to - from];
    for (int i = 0; i < byBytes.length; i++) {
      byBytes[i] =
          (long) log.keyBytes(changes[from + i], depth) << Integer.SIZE | changes[from + i];
    }
    Arrays.sort(byBytes);
    for (int i = 0; i < byBytes.length; i++) {
      changes[from + i] = (int) byBytes[i];
    }
    for (int low = 0, high = 1; low < byBytes.length; low = high++) {
      while (high < byBytes.length && (byBytes[high] ^ byBytes[low]) >>> Integer.SIZE == 0) {
        high++;
      }
      if (high - low >= LEAST_RUN && depth < MOST_DEPTH) {
        sort(changes, from + low, from + high, depth + Integer.BYTES);
      } else if (high - low > 1) {
        sortByWholeKeys(changes, from + low, from + high);
      }
    }
  }

  private void sortByWholeKeys(int[] changes, int from, int to) {
    Integer[] run = new Integer[to - from];
    Arrays.setAll(run, i -> changes[from + i]);
    Arrays.sort(run, log::compareKeys);
    for (int i = 0; i < run.length; i++) {
      changes[from + i] = run[i];
    }
  }

  /** As {@link Arrays#binarySearch}, for the sorted change that compares as 0. */
  private int search(IntUnaryOperator compare) {
    int low = 0;
    int high = sortedKeys;
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = compare.applyAsInt(sorted[middle]);
      if (order == 0) {
        return middle;
      }
      low = order < 0 ? middle + 1 : low;
      high = order < 0 ? high : middle;
    }
    return ~low;
  }
}

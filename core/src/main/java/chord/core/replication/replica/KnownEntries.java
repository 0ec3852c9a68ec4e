package chord.core.replication.replica;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Remembers index entries that are in the store, so that an overwrite need neither read nor write
 * them. It may forget any entry, but compares whole entries, and so never claims a missing one.
 *
 * <p>It is two arrays and not a set of objects, which the garbage collector would have to copy
 * throughout a load of new keys. When it is full it starts afresh, at twice the size if it may.
 */
final class KnownEntries {
  private static final int LEAST_BYTES = 256;
  private static final int MOST_BYTES = 8 << 20;
  private static final int BYTES_PER_SLOT = 4;
  private static final int PROBES = 8;
  private static final int HEADER = Short.BYTES;
  private static final int EMPTY = 0;
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private final long mostBytes;

  /** The entries, each after its length. A length of 0 is that of one that was removed. */
  private ByteBuffer entries = ByteBuffer.allocate(0);

  /** A hash table of where the entries start. */
  private int[] slots = new int[1];

  /** Takes no more memory than the budget, or than 16 MiB. */
  KnownEntries(long budget) {
    this.mostBytes = Math.min(MOST_BYTES, budget / 2);
  }

  /** Remembers the entry if it can, and tells whether it was unknown. */
  boolean add(byte[] entry) {
    if (holds(slots[slotFor(entry)], entry)) {
      return false;
    }
    if (entries.remaining() < HEADER + entry.length) {
      int doubled = Math.max(LEAST_BYTES, 2 * entries.capacity());
      if (doubled <= mostBytes) {
        entries = ByteBuffer.allocate(doubled);
        slots = new int[doubled / BYTES_PER_SLOT];
      } else {
        clear();
      }
    }
    if (entries.remaining() >= HEADER + entry.length) {
      slots[slotFor(entry)] = entries.position() + HEADER;
      entries.putShort((short) entry.length).put(entry);
    }
    return true;
  }

  void remove(byte[] entry) {
    int start = slots[slotFor(entry)];
    if (holds(start, entry)) {
      entries.putShort(start - HEADER, (short) 0);
    }
  }

  void clear() {
    entries.clear();
    Arrays.fill(slots, EMPTY);
  }

  /** The slot that has the entry; or else an empty one, or one to take over. */
  private int slotFor(byte[] entry) {
    long mixed = Arrays.hashCode(entry) * MIXER;
    int slot = (int) (((mixed ^ (mixed >>> Integer.SIZE)) * MIXER) >>> Integer.SIZE);
    for (int probe = 0; probe < PROBES; probe++) {
      slot = (slot + 1) & (slots.length - 1);
      if (slots[slot] == EMPTY || holds(slots[slot], entry)) {
        break;
      }
    }
    return slot;
  }

  private boolean holds(int start, byte[] entry) {
    return start != EMPTY
        && entries.getShort(start - HEADER) == entry.length
        && Arrays.equals(entries.array(), start, start + entry.length, entry, 0, entry.length);
  }
}

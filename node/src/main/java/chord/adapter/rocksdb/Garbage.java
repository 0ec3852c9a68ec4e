package chord.adapter.rocksdb;

import chord.core.port.Store;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of the bytes that deletes have freed and the database's files still hold. RocksDB
 * counts deleted keys, but does not know how large their values were.
 *
 * <p>The store's thread adds to it, and each checkpoint stores it. The {@link Reclaimer} sees only
 * what has been checkpointed, since a compaction can free nothing else.
 */
final class Garbage {
  /** Sorts between the keys of {@link Epoch}. */
  private static final byte[] KEY = {Epoch.PREFIX, 0};

  /** Compacting a range rewrites the files at its ends, which a smaller one does not pay for. */
  private static final long LARGE_RANGE = 4 << 20;

  /** The size of the record that a replica keeps for a deleted key until it is purged. */
  private static final int TOMBSTONE_BYTES = 17;

  /** A range that was deleted whole, and the room that it takes. */
  record Dropped(KeyRange range, long bytes) {}

  private final Store.Transaction contents;
  private final AtomicLong total = new AtomicLong();
  private final AtomicLong unmeasuredCheckpoints = new AtomicLong();
  private final Queue<Dropped> ranges = new ConcurrentLinkedQueue<>();

  private final List<Dropped> newRanges = new ArrayList<>();
  private long newBytes;
  private long stored;
  private boolean measuresOverwrites;
  private boolean newUnmeasured;

  /** A store of an older format has kept no count, so any of it may be garbage. */
  Garbage(Store.Transaction contents, long size) {
    this.contents = contents;
    byte[] count = contents.get(KEY);
    total.set(count == null ? size : ByteBuffer.wrap(count).getLong());
  }

  /**
   * Whether a put is worth a read of what it replaces. Normally only a tombstone is. Other puts
   * bring new data, which makes RocksDB compact by itself.
   */
  boolean isWorthMeasuring(byte[] value) {
    return value.length == TOMBSTONE_BYTES || measuresOverwrites;
  }

  /** Counts what a change frees, before it is made; a null value deletes. */
  void noteChange(byte[] key, byte @Nullable [] value) {
    if (value != null && !isWorthMeasuring(value)) {
      newUnmeasured = true;
      return;
    }
    byte[] before = contents.get(key);
    if (before == null) {
      return;
    }
    if (value == null) {
      noteDeleted(key, before);
    } else {
      newBytes += Math.max(0, before.length - value.length);
    }
  }

  void noteDeleted(byte[] key, byte[] value) {
    newBytes += key.length + value.length;
  }

  /** A full store gets no new data, so there any write that shrinks a value must be counted. */
  void measureOverwrites(boolean all) {
    measuresOverwrites = all;
  }

  void noteDropped(KeyRange range, long bytes) {
    newBytes += bytes;
    if (bytes >= LARGE_RANGE) {
      newRanges.add(new Dropped(range, bytes));
    }
  }

  boolean isStored() {
    return stored == total.get() + newBytes;
  }

  /** Adds the count to the checkpoint in hand. */
  void store() {
    stored = total.get() + newBytes;
    contents.put(KEY, ByteBuffer.allocate(8).putLong(stored).array());
  }

  /** Shows the reclaimer what the database has now been given. */
  void publish() {
    total.addAndGet(newBytes);
    ranges.addAll(newRanges);
    if (newUnmeasured) {
      unmeasuredCheckpoints.incrementAndGet();
    }
    newUnmeasured = false;
    newBytes = 0;
    newRanges.clear();
  }

  /** How many checkpoints have held writes that may have freed more than was counted. */
  long unmeasuredCheckpoints() {
    return unmeasuredCheckpoints.get();
  }

  long bytes() {
    return total.get();
  }

  /** The oldest of the large ranges that wait to be compacted. Their bytes are in the total. */
  @Nullable Dropped takeRange() {
    return ranges.poll();
  }

  /** How many of the large ranges wait to be compacted. */
  int ranges() {
    return ranges.size();
  }

  void forgetRanges() {
    ranges.clear();
  }

  void noteReclaimed(long bytes) {
    total.updateAndGet(left -> Math.max(0, left - bytes));
  }
}

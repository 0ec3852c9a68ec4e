package chord.adapter.rocksdb;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompactRangeOptions.BottommostLevelCompaction;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts the store, so that what was deleted gives its space back. RocksDB compacts only as new
 * data pushes in, and an idle or full store takes none. A compaction flushes the memtables first,
 * which frees the logs too.
 *
 * <p>Keys are hashed, so deleted ones lie in every file, and freeing them rewrites the whole store.
 * That waits until they are a large enough share of it.
 */
final class Reclaimer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reclaimer.class);
  private static final Duration TICK = Duration.ofMillis(500);
  private static final int TICKS_PER_REVIEW = 10;
  private static final int LEAST_REVIEWS_AFTER_DROP = 3;
  private static final int MOST_REVIEWS_AFTER_DROP = 11;
  private static final long BYTES_PER_REVIEW = 100 << 20;
  private static final long LEAST_GARBAGE = 1 << 20;

  private final Database database;
  private final RocksDB rocks;
  private final Volume volume;
  private final Garbage garbage;
  private final IdleUpkeep idleUpkeep;
  private final BackgroundJob job = new BackgroundJob();
  private long garbageAtReview;
  private int rangesAtReview;
  private int reviewsSinceDrop;

  /** {@link Garbage#unmeasuredCheckpoints} when the store was last compacted for being full. */
  private long unmeasuredAtCompaction = -1;

  Reclaimer(Database database, Garbage garbage) {
    this(database, garbage, TICK);
  }

  Reclaimer(Database database, Garbage garbage, Duration tick) {
    this.database = database;
    this.rocks = database.rocks();
    this.volume = database.volume();
    this.garbage = garbage;
    this.idleUpkeep = new IdleUpkeep(rocks);
    job.start("chord-reclaim", () -> run(tick), database::failedInBackground);
  }

  /** Ends all of the database's background work, so only its own closing may follow. */
  @Override
  public void close() {
    rocks.cancelAllBackgroundWork(false);
    job.stop();
  }

  /**
   * Whether to rewrite a store of this size. While deletes go on, it is better to wait for their
   * end, unless they have already freed half of it.
   *
   * @param growth how much of the garbage has come since the last review
   */
  static boolean isWorthRewriting(long size, long garbage, long growth) {
    return garbage >= LEAST_GARBAGE && garbage >= size / (hasSettled(garbage, growth) ? 20 : 2);
  }

  static boolean hasSettled(long garbage, long growth) {
    return growth <= garbage / 100;
  }

  private void run(Duration tick) throws InterruptedException, RocksDBException {
    Duration took = Duration.ZERO;
    // It rests for as long as it worked, to leave the disk to reads half of the time.
    for (long ticks = 1; job.rest(tick.plus(took)); ticks++) {
      long began = System.nanoTime();
      try {
        reclaim(ticks % TICKS_PER_REVIEW == 0);
      } catch (RocksDBException e) {
        if (DamageException.isShownBy(e)) {
          throw e;
        }
        // Any other failure that matters also fails the next write, which stops the node.
        LOG.debug("could not compact the store: {}", e.getMessage());
      }
      took = Duration.ofNanos(System.nanoTime() - began);
    }
  }

  private void reclaim(boolean review) throws RocksDBException {
    if (volume.isFull()) {
      // With under a quarter of the reserve left, a compaction could take the room that deletes
      // need.
      boolean hasRoom = volume.free().getAsLong() >= volume.reserve() / 4;
      long unmeasured = garbage.unmeasuredCheckpoints();
      if (hasRoom && (unmeasured > unmeasuredAtCompaction || garbage.bytes() > 0)) {
        compactAll(BottommostLevelCompaction.kSkip);
        unmeasuredAtCompaction = unmeasured;
      }
      return;
    }

    if (review && !expectsMoreDrops()) {
      idleUpkeep.review();
      for (Garbage.Dropped next; (next = garbage.takeRange()) != null; ) {
        compact(next.range().from(), next.range().to(), BottommostLevelCompaction.kForceOptimized);
        garbage.noteReclaimed(next.bytes());
      }
      rangesAtReview = 0;
      long bytes = garbage.bytes();
      if (bytes > 0 && isWorthRewriting(database.size(), bytes, bytes - garbageAtReview)) {
        compactAll(BottommostLevelCompaction.kForceOptimized);
        bytes = 0;
      }
      garbageAtReview = bytes;
    }
  }

  /**
   * A join moves many ranges away, one after the other. Compacting each at once would rewrite the
   * upper levels each time, and take the CPU from the moves and from clients. So would a flush,
   * since RocksDB compacts for the dropped ranges in a new file. The larger the store, the longer
   * it is from one move to the next.
   */
  private boolean expectsMoreDrops() {
    int ranges = garbage.ranges();
    reviewsSinceDrop = ranges == rangesAtReview ? reviewsSinceDrop + 1 : 0;
    rangesAtReview = ranges;
    if (ranges == 0) {
      return false;
    }
    long size = database.size();
    long patience =
        Math.max(
            LEAST_REVIEWS_AFTER_DROP, Math.min(MOST_REVIEWS_AFTER_DROP, size / BYTES_PER_REVIEW));
    return reviewsSinceDrop < patience && garbage.bytes() < size / 2;
  }

  private void compactAll(BottommostLevelCompaction lastLevel) throws RocksDBException {
    garbage.forgetRanges();
    long bytes = garbage.bytes();
    compact(null, null, lastLevel);
    garbage.noteReclaimed(bytes);
  }

  private void compact(
      byte @Nullable [] from, byte @Nullable [] to, BottommostLevelCompaction lastLevel)
      throws RocksDBException {
    try (CompactRangeOptions options = new CompactRangeOptions()) {
      options.setBottommostLevelCompaction(lastLevel);
      rocks.compactRange(rocks.getDefaultColumnFamily(), from, to, options);
    }
  }
}

package chord.adapter.rocksdb;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts a full store, so that what was deleted gives its space back. RocksDB compacts only as
 * new data pushes in, and a full store takes none.
 */
final class Reclaimer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reclaimer.class);
  private static final long PAUSE_NANOS = Duration.ofMillis(500).toNanos();

  private final RocksDB rocks;
  private final Volume volume;
  private final CountDownLatch closing = new CountDownLatch(1);
  private final CompletableFuture<Void> ended;
  private long compactedUpTo = -1;

  Reclaimer(RocksDB rocks, Volume volume) {
    this.rocks = rocks;
    this.volume = volume;
    this.ended =
        CompletableFuture.runAsync(this::run, task -> new Thread(task, "chord-reclaim").start());
  }

  /** Ends all of the database's background work, so only its own closing may follow. */
  @Override
  public void close() {
    closing.countDown();
    rocks.cancelAllBackgroundWork(false);
    ended.join();
  }

  private void run() {
    try {
      long took = 0;
      // It rests for as long as it worked, to leave the disk to reads half of the time.
      while (!closing.await(PAUSE_NANOS + took, TimeUnit.NANOSECONDS)) {
        long began = System.nanoTime();
        compactIfFull();
        took = System.nanoTime() - began;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void compactIfFull() {
    long latest = rocks.getLatestSequenceNumber();
    // With under a quarter of the reserve left, a compaction could take the room that deletes need.
    if (latest == compactedUpTo
        || !volume.isFull()
        || volume.free().getAsLong() < volume.reserve() / 4) {
      return;
    }
    try {
      rocks.compactRange();
      compactedUpTo = latest;
    } catch (RocksDBException e) {
      // A failure that matters also fails the next write, which stops the node.
      LOG.debug("could not compact the full store: {}", e.getMessage());
    }
  }
}

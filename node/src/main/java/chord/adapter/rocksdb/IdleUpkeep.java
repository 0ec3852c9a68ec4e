package chord.adapter.rocksdb;

import java.util.List;
import org.rocksdb.CompactionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileMetaData;

/**
 * Tidies up after writes have stopped, which RocksDB would leave until the next ones come. Their
 * memtable would hold its memory and its log, and every read would look in each file of level 0.
 */
final class IdleUpkeep {
  private static final long LEAST_FLUSH = 4 << 20;
  private static final int LEAST_FILES_MERGED = 3;

  private final RocksDB rocks;
  private long changesAtReview;

  IdleUpkeep(RocksDB rocks) {
    this.rocks = rocks;
  }

  /** Does nothing unless there have been next to no writes since the last call. */
  void review() throws RocksDBException {
    long changes = rocks.getLatestSequenceNumber();
    long inMemory = rocks.getLongProperty("rocksdb.num-entries-active-mem-table");
    boolean idle = changes - changesAtReview <= inMemory / 100;
    changesAtReview = changes;
    if (idle) {
      flush();
      mergeLevelZero();
    }
  }

  private void flush() throws RocksDBException {
    if (rocks.getLongProperty("rocksdb.cur-size-active-mem-table") >= LEAST_FLUSH) {
      try (FlushOptions options = new FlushOptions()) {
        rocks.flush(options);
      }
    }
  }

  /** The merged file stays in level 0. Any lower, it would have most of the store rewritten. */
  private void mergeLevelZero() throws RocksDBException {
    List<SstFileMetaData> files = rocks.getColumnFamilyMetaData().levels().get(0).files();
    if (files.size() >= LEAST_FILES_MERGED
        && files.stream().noneMatch(SstFileMetaData::beingCompacted)) {
      try (CompactionOptions options = new CompactionOptions()) {
        options.setCompression(CompressionType.DISABLE_COMPRESSION_OPTION); // As in any other file.
        List<String> names = files.stream().map(SstFileMetaData::fileName).toList();
        rocks.compactFiles(options, names, 0, 0, null);
      }
    }
  }
}

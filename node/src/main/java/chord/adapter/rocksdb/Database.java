package chord.adapter.rocksdb;

import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WALRecoveryMode;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** An open RocksDB, how it is tuned, and the native objects that live as long as it does. */
final class Database implements AutoCloseable {
  private static final long MIB = 1 << 20;

  private final Path path;
  private final DataDirectory directory;
  private final Deque<AbstractNativeReference> owned = new ArrayDeque<>();
  private final Volume volume;
  private final Reclaimer reclaimer;
  private final WriteOptions synced;
  private final RocksDB rocks;

  Database(Path path, Function<Path, Volume> volumeOf) {
    this.path = path;
    this.directory = DataDirectory.claim(path);
    this.volume = volumeOf.apply(path);
    this.synced = own(new WriteOptions()).setSync(true);
    try {
      this.rocks = own(RocksDB.open(options(), directory.database().toString()));
    } catch (RocksDBException e) {
      release();
      throw refusal(e);
    }
    this.reclaimer = new Reclaimer(rocks, volume);
  }

  RocksDB rocks() {
    return rocks;
  }

  FileChannel journal() {
    return directory.journal();
  }

  boolean isFull() {
    return volume.isFull();
  }

  void writeSynced(WriteBatch batch) throws RocksDBException {
    rocks.write(synced, batch);
  }

  StoreException refusal(Exception cause) {
    if (DamageException.isShownBy(cause)) {
      return StoreException.damaged(path, cause);
    }
    return new StoreException(
        "cannot open the store in " + path + ": " + cause.getMessage(),
        volume.isFull()
            ? DataDirectory.MAKE_ROOM
            : "Check the disk, the permissions of the files, and the limit on open files.",
        cause);
  }

  StoreException failure(Exception cause) {
    if (DamageException.isShownBy(cause)) {
      return StoreException.damaged(path, cause);
    }
    return new StoreException(
        "the store in " + path + " failed: " + cause.getMessage(),
        "The node has stopped. Check the disk and its free space, then start it again.",
        cause);
  }

  @Override
  public void close() {
    reclaimer.close();
    release();
  }

  private void release() {
    owned.forEach(AbstractNativeReference::close);
    directory.close();
  }

  /**
   * Sizes follow the reserve, so that the logs, a flush and a compaction fit in it together. Blob
   * files would not: collecting their garbage takes room in proportion to all the data.
   */
  private Options options() {
    long buffer = Math.max(MIB, volume.reserve() / 32);

    return own(new Options())
        .setCreateIfMissing(true)
        // Each write is synced before the next, so a crash can tear only the last. Damage anywhere
        // else must stop the node: the default mode would silently drop all that follows it, and a
        // replica that forgets its promises can lose acknowledged writes.
        .setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords)
        .setAllowConcurrentMemtableWrite(false)
        .setWriteBufferSize(buffer)
        .setMaxWriteBufferNumber(3)
        .setMaxBytesForLevelBase(4 * buffer)
        .setTargetFileSizeBase(buffer)
        .setMaxCompactionBytes(12 * buffer)
        .setManifestPreallocationSize(256 << 10)
        // So that a start needs next to no room.
        .setAvoidFlushDuringRecovery(true)
        .setMaxOpenFiles(512)
        // Many writes first read their key, which is often new.
        .setMemtableWholeKeyFiltering(true)
        .setMemtablePrefixBloomSizeRatio(0.02)
        // Reads slow down with each range deletion that is still in memory.
        .setMemtableMaxRangeDeletions(256)
        .setTableFormatConfig(tables())
        .setCompressionType(CompressionType.LZ4_COMPRESSION)
        .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
        .setMaxLogFileSize(MIB)
        .setKeepLogFileNum(3)
        .setStatsDumpPeriodSec(0);
  }

  /** Indexes and filters are cached in parts, so memory does not grow with the data. */
  private BlockBasedTableConfig tables() {
    return new BlockBasedTableConfig()
        .setBlockCache(own(new LRUCache(16 * MIB, 2)))
        .setFilterPolicy(own(new BloomFilter(10)))
        .setIndexType(IndexType.kTwoLevelIndexSearch)
        .setPartitionFilters(true)
        .setCacheIndexAndFilterBlocks(true)
        .setCacheIndexAndFilterBlocksWithHighPriority(true)
        .setPinL0FilterAndIndexBlocksInCache(true);
  }

  private <T extends AbstractNativeReference> T own(T object) {
    owned.push(object);
    return object;
  }
}

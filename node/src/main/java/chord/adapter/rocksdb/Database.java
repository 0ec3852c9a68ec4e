package chord.adapter.rocksdb;

import static org.rocksdb.SizeApproximationFlag.INCLUDE_FILES;
import static org.rocksdb.SizeApproximationFlag.INCLUDE_MEMTABLES;

import chord.adapter.loop.Descriptors;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.IndexType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.Range;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.Slice;
import org.rocksdb.WALRecoveryMode;

/** An open RocksDB: its options, its native objects, and its errors in an operator's words. */
final class Database implements AutoCloseable {
  private static final long MIB = 1 << 20;

  /** The part of the block cache from which data blocks cannot push indexes and filters. */
  private static final double INDEX_SHARE = 0.9;

  private final Path path;
  private final DataDirectory directory;
  private final Deque<AbstractNativeReference> owned = new ArrayDeque<>();
  private final Volume volume;
  private final RocksDB rocks;
  private volatile @Nullable Throwable backgroundFailure;
  private long backgroundErrors;

  Database(Path path, Function<Path, Volume> volumeOf) {
    this.path = path;
    this.directory = DataDirectory.claim(path);
    this.volume = volumeOf.apply(path);
    try {
      Options options = options();
      new StartupCheck(directory, options, this::refusal).run();
      this.rocks = own(RocksDB.open(options, directory.database().toString()));
    } catch (IOException | RocksDBException e) {
      close();
      throw refusal(e);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  RocksDB rocks() {
    return rocks;
  }

  Path folder() {
    return directory.database();
  }

  Path valuesFolder() {
    return directory.values();
  }

  DirectFile journal() {
    return directory.journal();
  }

  Volume volume() {
    return volume;
  }

  /** About how much room all that RocksDB holds takes, deleted or not. */
  long size() {
    return size(new byte[0], new byte[] {-1, -1});
  }

  long size(byte[] from, byte[] to) {
    try (Slice start = new Slice(from);
        Slice end = new Slice(to)) {
      List<Range> range = List.of(new Range(start, end));
      return rocks.getApproximateSizes(range, INCLUDE_FILES, INCLUDE_MEMTABLES)[0];
    }
  }

  /** Any thread may call this. The store's thread hears of it in {@link #checkBackground}. */
  void failedInBackground(Throwable cause) {
    backgroundFailure = cause;
  }

  /** Throws if a scrub, a flush or a compaction has failed, which no transaction may ever see. */
  void checkBackground() {
    Throwable cause = backgroundFailure;
    if (cause instanceof Error error) {
      throw error;
    } else if (cause instanceof RuntimeException bug) {
      throw bug;
    } else if (cause instanceof Exception trouble) {
      throw failure(trouble);
    }
    try {
      long errors = rocks.getLongProperty("rocksdb.background-errors");
      if (errors > backgroundErrors) {
        backgroundErrors = errors;
        // RocksDB fails every write with such an error, even an empty one, until it is over.
        new Overlay(rocks, this::failure).commit();
      }
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  StoreException refusal(Exception cause) {
    String why =
        cause instanceof FileSystemException file
            ? file.getFile() + ": " + DataDirectory.reason(file)
            : cause.getMessage();
    return StoreException.of(
        path,
        cause,
        "cannot open the store in " + path + ": " + why,
        volume.isFull()
            ? DataDirectory.MAKE_ROOM
            : "Check the disk, the permissions of the files, and the limit on open files.");
  }

  StoreException failure(Exception cause) {
    return StoreException.of(
        path,
        cause,
        "the store in " + path + " failed: " + cause.getMessage(),
        "The node has stopped. Check the disk and its free space, then start it again.");
  }

  @Override
  public void close() {
    owned.forEach(AbstractNativeReference::close);
    directory.close();
  }

  /**
   * Sizes follow the reserve, so that the logs, a flush and a compaction fit in it together.
   * RocksDB's own blob files would not: collecting their garbage takes room in proportion to all
   * the data.
   */
  private Options options() {
    long buffer = volume.fileBytes();

    // Java has no setter for this. It puts a checksum of each whole table file in the manifest.
    Properties checksums = new Properties();
    checksums.setProperty("file_checksum_gen_factory", "FileChecksumGenCrc32cFactory");
    DBOptions base = own(DBOptions.getDBOptionsFromProps(checksums));

    return own(new Options(base, own(new ColumnFamilyOptions())))
        .setCreateIfMissing(true)
        // StartupCheck has cut off any torn write. The default mode would silently drop all that
        // follows damage, and a replica that forgets its promises can lose acknowledged writes.
        .setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords)
        .setAllowConcurrentMemtableWrite(false)
        .setWriteBufferSize(buffer)
        .setMaxWriteBufferNumber(3)
        // Keys are hashed, so each compaction of level 0 rewrites all of the next level. Small
        // files should not start one early. Large ones do once they add up to the base size.
        .setLevel0FileNumCompactionTrigger(8)
        .setMaxBytesForLevelBase(6 * buffer)
        .setTargetFileSizeBase(buffer)
        .setMaxCompactionBytes(12 * buffer)
        // Or each log would take the room of a full one, however little it holds.
        .setAllowFAllocate(false)
        // So that a start needs next to no room.
        .setAvoidFlushDuringRecovery(true)
        .setMaxOpenFiles(Descriptors.ofProcess().store())
        // Each shard rounds its share of that limit up.
        .setTableCacheNumshardbits(2)
        // Many writes first read their key, which is often new.
        .setMemtableWholeKeyFiltering(true)
        .setMemtablePrefixBloomSizeRatio(0.02)
        // Reads slow down with each range deletion that is still in memory.
        .setMemtableMaxRangeDeletions(256)
        // The last level has nine tenths of the keys, and most reads that reach it find theirs.
        .setOptimizeFiltersForHits(true)
        .setTableFormatConfig(tables())
        .setCompressionType(CompressionType.LZ4_COMPRESSION)
        .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
        .setMaxLogFileSize(MIB)
        .setKeepLogFileNum(3)
        .setStatsDumpPeriodSec(0);
  }

  /**
   * Indexes and filters are cached in parts, so memory does not grow with the data. They come
   * first: a read needs several of them, and data blocks are cheap to get from the page cache.
   *
   * <p>The cache's size follows the heap's limit, which the JVM takes from the machine or the
   * container, and which an operator lowers for nodes that share one.
   */
  private BlockBasedTableConfig tables() {
    long cache = Math.max(16 * MIB, Runtime.getRuntime().maxMemory() / 128);
    return new BlockBasedTableConfig()
        .setBlockCache(own(new LRUCache(cache, 2, false, INDEX_SHARE)))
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

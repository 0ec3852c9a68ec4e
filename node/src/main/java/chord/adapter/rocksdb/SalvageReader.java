package chord.adapter.rocksdb;

import static java.util.Objects.requireNonNull;

import chord.core.port.Store;
import chord.core.replication.RecordFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.ReadTier;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WALRecoveryMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads whatever is readable in a store that may be damaged, and changes none of its files.
 *
 * <p>RocksDB's own iterator stops at a bad block or a missing file, and so hides what the other
 * files hold there. A scan here therefore takes its keys from each source by itself: the journal,
 * the logs and every table file. It then asks the database for each key, since only the database
 * knows which value is the newest and which keys are deleted. Where it cannot say, the newest
 * readable value stands.
 */
final class SalvageReader implements Store.Transaction, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SalvageReader.class);

  private final Path store;
  private final Options options =
      new Options()
          .setParanoidChecks(false)
          .setWalRecoveryMode(WALRecoveryMode.SkipAnyCorruptedRecords)
          .setMaxOpenFiles(20)
          .setTableCacheNumshardbits(0);
  private final ReadOptions uncached = new ReadOptions().setFillCache(false);
  private final ReadOptions logsOnly = new ReadOptions().setReadTier(ReadTier.MEMTABLE_TIER);
  private final @Nullable RocksDB database;

  /** The names of the table files that the database knows. */
  private final Set<String> known = new HashSet<>();

  /** The files of large values whose damage has been logged. */
  private final Set<Long> badValueFiles = new HashSet<>();

  /** Newest first. */
  private final List<TableFile> tables = new ArrayList<>();

  /** The journal's changes. An empty one deletes its key. */
  private final NavigableMap<byte[], Optional<byte[]>> journal =
      new TreeMap<>(Arrays::compareUnsigned);

  SalvageReader(Path store) {
    this.store = store;
    this.database = openDatabase();
    if (database != null) {
      database.getLiveFilesMetaData().forEach(file -> known.add(file.fileName().substring(1)));
    }
    try {
      for (Path file : FileOperations.list(store.resolve(DataDirectory.DATABASE), "*.sst")) {
        try {
          tables.add(TableFile.read(file, options, uncached));
        } catch (RocksDBException e) {
          passOver(e);
        }
      }
      tables.sort(TableFile.NEWEST_FIRST);
      Path file = store.resolve(DataDirectory.JOURNAL);
      if (Files.exists(file)) {
        Journal.salvage(
            file, Epoch.latest(this), (key, value) -> journal.put(key, Optional.ofNullable(value)));
      }
    } catch (IOException e) {
      passOver(e);
    }
  }

  private @Nullable RocksDB openDatabase() {
    Path files = store.resolve(DataDirectory.DATABASE);
    if (!Files.isDirectory(files)) {
      return null;
    }
    Path scratch = store.resolve("scratch");
    options.setWalDir(soundLogs(files, scratch).toString());
    try {
      LogFile manifest = LogFile.readManifest(files);
      if (manifest.hasBadTail()) {
        throw new DamageException(manifest.describeTail());
      }
      return RocksDB.openReadOnly(options, files.toString());
    } catch (IOException | RocksDBException e) {
      passOver(e);
    }
    // Without a readable manifest, the logs are replayed over an empty database.
    String empty = scratch.resolve("empty").toString();
    try (Options creating = new Options().setCreateIfMissing(true).setAllowFAllocate(false)) {
      RocksDB.open(creating, empty).close();
      return RocksDB.openReadOnly(options, empty);
    } catch (RocksDBException e) {
      passOver(e);
      return null;
    }
  }

  /** A folder with as much of the logs as RocksDB may be given. */
  private Path soundLogs(Path files, Path scratch) {
    try {
      FileOperations.deleteTree(scratch);
      Files.createDirectory(scratch);
      List<LogFile> logs = LogFile.readLogs(files);
      if (logs.stream().noneMatch(LogFile::hasBadTail)) {
        return files;
      }
      for (LogFile log : logs) {
        log.copySoundFragments(scratch);
      }
    } catch (IOException e) {
      passOver(e);
    }
    return scratch;
  }

  private void passOver(Exception e) {
    LOG.warn("passing over an unreadable part of {}: {}", store, e.getMessage());
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    List<byte[]> found = new ArrayList<>();
    scan(key, Arrays.copyOf(key, key.length + 1), (same, value) -> found.add(value));
    return found.isEmpty() ? null : found.get(0);
  }

  @Override
  public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    merge(new KeyRange(from, to, true), visitor);
  }

  @Override
  public void scanBackwards(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    merge(new KeyRange(from, to, false), visitor);
  }

  /** One of the sources of a scan. A lower rank is newer. */
  private record Source(Cursor cursor, int rank, boolean knownToDatabase) {}

  private void merge(KeyRange range, BiPredicate<byte[], byte[]> visitor) {
    List<Source> sources = sources(range);
    PriorityQueue<Source> queue =
        new PriorityQueue<>(
            Comparator.comparing((Source source) -> source.cursor().key(), range.order())
                .thenComparing(source -> source.cursor().isStarted())
                .thenComparing(Source::rank));
    queue.addAll(sources);
    try {
      byte[] shown = null;
      while (!queue.isEmpty()) {
        Source source = queue.remove();
        Cursor cursor = source.cursor();
        if (cursor.isStarted() && !Arrays.equals(cursor.key(), shown)) {
          shown = cursor.key();
          byte[] value = newest(shown, source, queue);
          if (value != null && !visitor.test(shown, value)) {
            return;
          }
        }
        if (cursor.advance()) {
          queue.add(source);
        } else {
          cursor.close();
        }
      }
    } finally {
      sources.forEach(source -> source.cursor().close());
    }
  }

  private List<Source> sources(KeyRange range) {
    List<Source> sources = new ArrayList<>();
    sources.add(new Source(Cursor.over(journal.navigableKeySet(), range), 0, false));
    if (database != null) {
      sources.add(new Source(SkippingCursor.over(database, logsOnly, range), 1, true));
    }
    for (TableFile table : tables) {
      if (table.overlaps(range)) {
        Cursor cursor = SkippingCursor.over(table, options, uncached, range);
        sources.add(new Source(cursor, sources.size(), known.contains(table.name())));
      }
    }
    return sources;
  }

  private byte @Nullable [] newest(byte[] key, Source source, Collection<Source> others) {
    Optional<byte[]> change = journal.get(key);
    try {
      if (change != null) {
        return resolve(change.orElse(null));
      }
      byte[] value = database == null ? null : resolve(database.get(uncached, key));
      return value != null || source.knownToDatabase() ? value : guess(key, source, others);
    } catch (RocksDBException | IOException unreadable) {
      return guess(key, source, others);
    }
  }

  /** The value that these stored bytes stand for. */
  private byte @Nullable [] resolve(byte @Nullable [] stored) throws IOException {
    ValuePointer pointer = ValuePointer.parse(stored);
    try {
      return pointer == null ? stored : pointer.read(store.resolve(DataDirectory.VALUES));
    } catch (IOException e) {
      if (badValueFiles.add(requireNonNull(pointer).file())) {
        passOver(e);
      }
      throw e;
    }
  }

  private byte @Nullable [] readableValue(Cursor cursor) {
    try {
      return resolve(cursor.value());
    } catch (IOException unreadable) {
      return null;
    }
  }

  /**
   * A compaction can put an old value in a young file, so a record's stamp counts before its
   * source.
   */
  private byte @Nullable [] guess(byte[] key, Source source, Collection<Source> others) {
    byte[] best = readableValue(source.cursor());
    for (Source other : others) {
      Cursor cursor = other.cursor();
      byte[] value =
          cursor.isStarted() && Arrays.equals(cursor.key(), key) ? readableValue(cursor) : null;
      if (value != null && (best == null || RecordFormat.isLaterRecord(key, value, best))) {
        best = value;
      }
    }
    return best;
  }

  @Override
  public void put(byte[] key, byte[] value) {
    throw readOnly();
  }

  @Override
  public void delete(byte[] key) {
    throw readOnly();
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    throw readOnly();
  }

  private static UnsupportedOperationException readOnly() {
    return new UnsupportedOperationException("a store that was set aside is only read");
  }

  @Override
  public void close() {
    try (options;
        uncached;
        logsOnly) {
      if (database != null) {
        database.close();
      }
    }
  }
}

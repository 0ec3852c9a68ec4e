package chord.adapter.rocksdb;

import chord.adapter.rocksdb.ValueFile.Entry;
import chord.core.port.Store;
import java.io.IOException;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The sorted map with its large values kept apart, as in WiscKey (Lu et al., FAST 2016). RocksDB
 * would write each to its log, to a table file, and again in every compaction. Here it is written
 * once. One thread makes changes and then commits them, all or none. After any exception it must
 * only be closed.
 *
 * <pre>{@code
 * put(key, large value) --> ValueLog: the value
 *                       --> JournaledStore: key -> ValuePointer, and the log's account
 * }</pre>
 *
 * <p>A large put or a delete reads what it replaces, and releases any value there. A small put and
 * a dropped range are <em>blind</em>: the {@link ValueCollector} finds out later what they ended.
 */
final class SeparatingStore implements Store.Transaction, AutoCloseable {
  /** A value up to this size is cheaper in the journal, where it needs no sync of its own. */
  static final int MOST_INLINE = 60 << 10;

  private final Database database;
  private final JournaledStore map;
  private final ValueLog log;
  private long largeBytes;
  private long blindPuts;
  private long drops;

  /** Takes the database over, and brings it up to date with its journal. */
  static SeparatingStore open(Database database) {
    JournaledStore map = JournaledStore.open(database);
    try {
      return new SeparatingStore(database, map);
    } catch (IOException e) {
      map.close();
      throw database.refusal(e);
    } catch (RuntimeException e) {
      map.close();
      throw e;
    }
  }

  private SeparatingStore(Database database, JournaledStore map) throws IOException {
    this.database = database;
    this.map = map;
    this.log = new ValueLog(database.valuesFolder(), map, database.volume().fileBytes());
  }

  ValueLog log() {
    return log;
  }

  Garbage garbage() {
    return map.garbage();
  }

  /** How much has been read and written since the last commit, all of which may be in memory. */
  long bytes() {
    return map.bytes() + largeBytes;
  }

  /** Whether RocksDB has all the changes. */
  boolean isCheckpointed() {
    return map.isCheckpointed();
  }

  /** How many puts since the start may have ended a large value unseen. */
  long blindPuts() {
    return blindPuts;
  }

  /** How many ranges have been deleted since the start. */
  long drops() {
    return drops;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] stored = map.get(checked(key));
    return stored == null ? null : resolve(stored);
  }

  @Override
  public void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    map.scan(checked(from), to, (key, stored) -> visitor.test(key, resolve(stored)));
  }

  @Override
  public void scanBackwards(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor) {
    map.scanBackwards(checked(from), to, (key, stored) -> visitor.test(key, resolve(stored)));
  }

  @Override
  public void put(byte[] key, byte[] value) {
    checked(key);
    if (belongsInLog(value)) {
      releaseBeforeAppend(key);
      append(key, value);
      return;
    }
    if (map.garbage().isWorthMeasuring(value)) {
      releaseValueOf(key);
    } else {
      blindPuts++;
    }
    map.put(key, value);
  }

  @Override
  public void delete(byte[] key) {
    releaseValueOf(checked(key));
    map.delete(key);
  }

  @Override
  public void delete(byte[] key, byte[] value) {
    if (belongsInLog(value)) {
      delete(key);
    } else {
      map.delete(checked(key), value);
    }
  }

  @Override
  public void deleteRange(byte[] from, byte[] to) {
    map.deleteRange(checked(from), to);
    drops++;
  }

  /** Releases the value if its key no longer points to it. */
  void releaseIfDead(Entry entry) {
    if (pointerTo(entry) == null) {
      log.release(entry);
    }
  }

  /** Releases the value, and appends it anew if its key still points to it. */
  void relocate(Entry entry) {
    ValuePointer pointer = pointerTo(entry);
    log.release(entry);
    if (pointer != null) {
      append(entry.key(), read(pointer));
    }
  }

  /** Has no later value go to this file. */
  void endFile(long number) {
    run(() -> log.endFile(number));
  }

  /** Returns once the changes, if there are any, are on the disk. */
  void commit() {
    commitBy(map::commit);
  }

  /** Commits, and leaves nothing in the journal. */
  void checkpoint() {
    commitBy(map::checkpoint);
  }

  /** Writes nothing, so changes that were not committed are lost, just as in a crash. */
  @Override
  public void close() {
    try (map) {
      run(log::close);
    }
  }

  private void commitBy(Runnable commitMap) {
    largeBytes = 0;
    run(log::beforeCommit);
    commitMap.run();
    run(log::afterCommit);
  }

  /** A small value that looks like a pointer goes there too, so that it is never followed. */
  private static boolean belongsInLog(byte[] value) {
    return value.length > MOST_INLINE || ValuePointer.parse(value) != null;
  }

  private void append(byte[] key, byte[] value) {
    largeBytes += value.length;
    run(() -> map.put(key, log.append(key, value).toBytes()));
  }

  /**
   * Also counts a replaced value in RocksDB as garbage, since pointers bring too few bytes to make
   * that compact.
   */
  private void releaseBeforeAppend(byte[] key) {
    byte[] before = map.get(key);
    ValuePointer pointer = ValuePointer.parse(before);
    if (pointer != null) {
      log.release(Entry.of(key, pointer));
    } else if (before != null) {
      map.delete(key, before);
    }
  }

  private void releaseValueOf(byte[] key) {
    ValuePointer pointer = log.live() == 0 ? null : ValuePointer.parse(map.get(key));
    if (pointer != null) {
      log.release(Entry.of(key, pointer));
    }
  }

  private @Nullable ValuePointer pointerTo(Entry entry) {
    ValuePointer pointer = ValuePointer.parse(map.get(entry.key()));
    return pointer != null && entry.isTargetOf(pointer) ? pointer : null;
  }

  private byte[] resolve(byte[] stored) {
    ValuePointer pointer = ValuePointer.parse(stored);
    return pointer == null ? stored : read(pointer);
  }

  private byte[] read(ValuePointer pointer) {
    largeBytes += pointer.length();
    try {
      return log.read(pointer);
    } catch (IOException e) {
      throw database.failure(e);
    }
  }

  private interface FileWork {
    void run() throws IOException;
  }

  private void run(FileWork work) {
    try {
      work.run();
    } catch (IOException e) {
      throw database.failure(e);
    }
  }

  private static byte[] checked(byte[] key) {
    if (key.length == 0 || key[0] == Epoch.PREFIX) {
      throw new IllegalArgumentException("a key starts with a byte other than zero");
    }
    return key;
  }
}

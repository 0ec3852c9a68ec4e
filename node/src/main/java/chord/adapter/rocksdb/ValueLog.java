package chord.adapter.rocksdb;

import static java.util.Objects.requireNonNull;

import chord.adapter.rocksdb.ValueFile.Entry;
import chord.core.port.Store;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * The files that hold large values, and the account of what is live in each. The account is kept in
 * the map, so it commits together with the pointers. Only the store's thread may change the log.
 *
 * <p>Values are synced before the commit that points to them, and a file is deleted only after the
 * commit that ends its last value. So after a crash every pointer has its value, and a file that
 * the account does not name is of no use. No file is written again after a start.
 */
final class ValueLog implements Closeable {
  private final Path folder;
  private final Store.Transaction map;
  private final long fileBytes;
  private final NavigableMap<Long, ValueFile> files = new ConcurrentSkipListMap<>();
  private final Set<Long> changed = new HashSet<>();
  private final List<Path> emptied = new ArrayList<>();
  private @Nullable ValueWriter writer;
  private @Nullable ByteBuffer buffer;
  private long lastNumber;
  private long live;
  private long garbage;
  private long released;

  /**
   * Reads the account, and deletes the files that a crash has left behind.
   *
   * @param fileBytes the size at which a file ends
   * @throws DamageException if a file is missing or cut short
   */
  ValueLog(Path folder, Store.Transaction map, long fileBytes) throws IOException {
    this.folder = folder;
    this.map = map;
    this.fileBytes = fileBytes;
    List<ValueFile> stored = new ArrayList<>();
    map.scan(
        ValueFile.KEYS_START,
        ValueFile.KEYS_END,
        (key, value) -> stored.add(ValueFile.parse(key, value)));
    Set<Path> unnamed = new HashSet<>(FileOperations.list(folder, "*.values"));
    for (ValueFile file : stored) {
      if (!unnamed.remove(path(file))) {
        throw new DamageException(path(file) + " is missing");
      } else if (Files.size(path(file)) < file.size()) {
        throw new DamageException(path(file) + " is cut short");
      }
      files.put(file.number(), file);
      lastNumber = file.number();
      live += file.live();
      garbage += file.garbage();
    }
    for (Path leftover : unnamed) {
      Files.delete(leftover);
    }
  }

  /** By number. Any thread may read this. A file is gone from it before it is deleted. */
  NavigableMap<Long, ValueFile> files() {
    return Collections.unmodifiableNavigableMap(files);
  }

  Path path(ValueFile file) {
    return ValueFile.path(folder, file.number());
  }

  /** The bytes of the values that are not known to be garbage. */
  long live() {
    return live;
  }

  long garbage() {
    return garbage;
  }

  /** The bytes of all the values that have become garbage since the start. */
  long released() {
    return released;
  }

  ValuePointer append(byte[] key, byte[] value) throws IOException {
    if (writer != null && writer.size() >= fileBytes) {
      endFile(writer.number());
    }
    if (writer == null) {
      buffer = buffer == null ? ValueWriter.newBuffer() : buffer;
      writer = new ValueWriter(folder, ++lastNumber, buffer);
      FileOperations.sync(folder);
      files.put(lastNumber, new ValueFile(lastNumber, 0, 0, 0, 0));
    }
    ValuePointer pointer = writer.append(value);
    Entry entry = Entry.of(key, pointer);
    map.put(entry.storedKey(), entry.toBytes());
    update(file(entry.file()).withValue(value.length));
    live += value.length;
    return pointer;
  }

  byte[] read(ValuePointer pointer) throws IOException {
    if (writer != null && writer.number() == pointer.file()) {
      writer.flush();
    }
    return pointer.read(folder);
  }

  /** No key points to this value any more. */
  void release(Entry entry) {
    map.delete(entry.storedKey(), entry.toBytes());
    update(file(entry.file()).withoutValue(entry.length()));
    live -= entry.length();
    garbage += entry.length();
    released += entry.length();
  }

  /** The file's first few entries from this offset on. */
  List<Entry> entries(long file, int from, int most) {
    List<Entry> entries = new ArrayList<>();
    map.scan(
        Entry.storedKey(file, from),
        Entry.storedKey(file + 1, 0),
        (key, value) -> entries.add(Entry.parse(key, value)) && entries.size() < most);
    return entries;
  }

  /** Has no later value go to this file. */
  void endFile(long number) throws IOException {
    if (writer != null && writer.number() == number) {
      sync(writer);
      writer.close();
      writer = null;
    }
  }

  /** Makes the new values durable, and adds the account's changes to the commit in hand. */
  void beforeCommit() throws IOException {
    if (writer != null) {
      sync(writer);
    }
    for (long number : changed) {
      ValueFile file = file(number);
      if (file.live() > 0) {
        map.put(file.storedKey(), file.toBytes());
      } else {
        endFile(number);
        map.delete(file.storedKey(), file.toBytes());
        files.remove(number);
        garbage -= file.garbage();
        emptied.add(path(file));
      }
    }
    changed.clear();
  }

  void afterCommit() throws IOException {
    for (Path file : emptied) {
      Files.deleteIfExists(file);
    }
    emptied.clear();
  }

  @Override
  public void close() throws IOException {
    if (writer != null) {
      writer.close();
    }
  }

  private void sync(ValueWriter open) throws IOException {
    if (open.sync()) {
      update(file(open.number()).syncedTo(open.size(), open.checksum()));
    }
  }

  private ValueFile file(long number) {
    return requireNonNull(files.get(number), "a pointer leads to a file that is accounted for");
  }

  private void update(ValueFile file) {
    files.put(file.number(), file);
    changed.add(file.number());
  }
}

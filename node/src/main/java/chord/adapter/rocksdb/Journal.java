package chord.adapter.rocksdb;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The write-ahead log of a {@link JournaledStore}: the small commits since the last checkpoint, in
 * one file of fixed size that is overwritten in place. So a sync writes no size or extent with the
 * data, as it must for a file that grows.
 *
 * <pre>
 * entry   checksum:4 length:4 secret:8 number:8 change... zeros, to a multiple of 4 KiB
 * change  keyLength:4 key valueLength:4 value; a value's length of -1 deletes the key
 * </pre>
 *
 * <p>The length counts the whole entry but its zeros, and the CRC-32C covers all of that but
 * itself. An epoch's entries start at the file's first byte. Each has its blocks to itself and is
 * synced before the next is written, so a crash can tear only the last, and harms no other.
 */
final class Journal {
  static final int BLOCK = 4 << 10;

  /** The more changes a checkpoint has, the less each costs RocksDB to insert. */
  static final int SIZE = 1024 * BLOCK;

  /** The first format whose journal has that size. */
  static final int FORMAT_OF_SIZE = 8;

  /** The size in formats 3 to 7. */
  static final int FORMER_SIZE = 256 * BLOCK;

  /** A larger commit would gain little from the cheaper sync, and be written twice. */
  static final int MAX_ENTRY = 64 * BLOCK;

  private static final int LENGTH_AT = 4;
  private static final int EPOCH_AT = 8;
  private static final int HEADER = EPOCH_AT + 16;
  private static final int DELETED = -1;
  private static final byte[] ZEROS = new byte[BLOCK];

  /** Takes the changes of entries. A null value deletes the key. */
  interface Changes {
    void accept(byte[] key, byte @Nullable [] value);
  }

  private final FileChannel file;
  private final FileChannel appender;
  private final ByteBuffer entry =
      ByteBuffer.allocateDirect(MAX_ENTRY + BLOCK - 1).alignedSlice(BLOCK).position(HEADER);
  private int end;

  Journal(DirectFile opened) {
    this.file = opened.buffered();
    this.appender = opened.direct();
  }

  /** Brings a new file to its size. */
  void allocate() throws IOException {
    fillWithZeros(file);
  }

  /**
   * Brings an older format's file to its size, with its entries. After a crash it goes on where it
   * was. If the disk is full, the file stays as it is, which the older program can still open.
   */
  static void lengthen(Path journal) throws IOException {
    long size = Files.exists(journal) ? Files.size(journal) : 0;
    if (size >= FORMER_SIZE) {
      try (FileChannel file = FileChannel.open(journal, StandardOpenOption.WRITE)) {
        try {
          fillWithZeros(file);
        } catch (IOException e) {
          file.truncate(size);
          throw e;
        }
      }
    }
  }

  /** Block by block, or Linux would cache and write the file in lumps. */
  private static void fillWithZeros(FileChannel file) throws IOException {
    for (long at = file.size() / BLOCK * BLOCK; at < SIZE; at += BLOCK) {
      write(file, ByteBuffer.wrap(ZEROS), at);
    }
    file.force(true);
  }

  /** Whether the first entry, which records the last checkpoint, is there and sound. */
  boolean namesCheckpoint() throws IOException {
    byte[] first = Channels.newInputStream(file.position(0)).readNBytes(BLOCK);
    return entryAt(ByteBuffer.wrap(Arrays.copyOf(first, MAX_ENTRY)), 0) != null;
  }

  /** Whether the file has its size, which it gets before the first checkpoint is written. */
  boolean isAllocated() throws IOException {
    return file.size() == SIZE;
  }

  /**
   * Shows the changes of the epoch's entries, all but those of a torn last one.
   *
   * @throws DamageException if the file shows that a commit has been lost
   */
  void replay(Epoch epoch, Changes onto) throws IOException {
    if (!isAllocated()) {
      throw new DamageException("its journal is missing or has the wrong size");
    }
    ByteBuffer all = ByteBuffer.wrap(Channels.newInputStream(file.position(0)).readNBytes(SIZE));
    int expectedAt = 0;
    for (int at = 0; at < SIZE; at += BLOCK) {
      ByteBuffer found = entryAt(all, at);
      if (found == null) {
        continue;
      }
      Epoch written = epochOf(found);
      // Only the first block is sure not to start inside a value.
      if (written.secret() == epoch.secret() ? written.number() > epoch.number() : at == 0) {
        throw new DamageException("its journal follows a checkpoint that its database lacks");
      }
      if (written.equals(epoch)) {
        if (at != expectedAt) {
          throw new DamageException("its journal fails its checksum at byte " + expectedAt);
        }
        apply(found, onto);
        expectedAt += padded(found.limit());
      }
    }
  }

  /**
   * Shows the changes of every readable entry that the database may lack, oldest first.
   *
   * @param stored the database's epoch, or null if that is unreadable
   */
  static void salvage(Path journal, @Nullable Epoch stored, Changes onto) throws IOException {
    ByteBuffer all = ByteBuffer.allocate(SIZE);
    try (InputStream in = Files.newInputStream(journal)) {
      in.readNBytes(all.array(), 0, SIZE);
    }
    List<ByteBuffer> entries = new ArrayList<>();
    for (int at = 0; at < SIZE; at += BLOCK) {
      ByteBuffer found = entryAt(all, at);
      if (found != null) {
        entries.add(found);
      }
    }
    if (entries.isEmpty()) {
      return;
    }
    // Entries of an earlier epoch could undo what a later checkpoint wrote.
    Epoch latest = epochOf(entries.get(0));
    if (stored == null
        || (stored.secret() == latest.secret() && stored.number() <= latest.number())) {
      entries.stream().filter(e -> epochOf(e).equals(latest)).forEach(e -> apply(e, onto));
    }
  }

  /** Adds a change to the next entry; a null value deletes. False if there is no room for it. */
  boolean add(byte[] key, byte @Nullable [] value) {
    int valueBytes = value == null ? 0 : value.length;
    long after = entry.position() + 8L + key.length + valueBytes;
    if (after > Math.min(MAX_ENTRY, SIZE - end)) {
      return false;
    }
    entry.putInt(key.length).put(key);
    if (value == null) {
      entry.putInt(DELETED);
    } else {
      entry.putInt(value.length).put(value);
    }
    return true;
  }

  /** Returns once the changes that have been added, if there are any, are on the disk. */
  void commit(Epoch epoch) throws IOException {
    if (entry.position() > HEADER) {
      append(epoch);
    }
  }

  /**
   * Starts again from the first byte, and forgets what has been added. The epoch's first entry is
   * empty: it is the proof that the checkpoint was made, should the database ever lack it.
   */
  void begin(Epoch epoch) throws IOException {
    end = 0;
    entry.clear().position(HEADER);
    append(epoch);
  }

  private void append(Epoch epoch) throws IOException {
    int length = entry.position();
    entry.put(ZEROS, 0, padded(length) - length).flip();
    entry.position(LENGTH_AT).putInt(length).putLong(epoch.secret()).putLong(epoch.number());
    entry.putInt(0, checksum(entry, 0, length));
    write(appender, entry.position(0), end);
    appender.force(false);
    end += padded(length);
    entry.clear().position(HEADER);
  }

  private static void write(FileChannel to, ByteBuffer bytes, long at) throws IOException {
    while (bytes.hasRemaining()) {
      to.write(bytes, at + bytes.position());
    }
  }

  private static @Nullable ByteBuffer entryAt(ByteBuffer all, int at) {
    int length = all.getInt(at + LENGTH_AT);
    boolean fits = length >= HEADER && length <= Math.min(MAX_ENTRY, SIZE - at);
    return fits && all.getInt(at) == checksum(all, at, length) ? all.slice(at, length) : null;
  }

  private static Epoch epochOf(ByteBuffer entry) {
    return new Epoch(entry.getLong(EPOCH_AT), entry.getLong(EPOCH_AT + 8));
  }

  private static void apply(ByteBuffer changes, Changes onto) {
    changes.position(HEADER);
    while (changes.hasRemaining()) {
      byte[] key = take(changes, changes.getInt());
      int length = changes.getInt();
      onto.accept(key, length == DELETED ? null : take(changes, length));
    }
  }

  private static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  private static int checksum(ByteBuffer bytes, int at, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes.slice(at + LENGTH_AT, length - LENGTH_AT));
    return (int) crc.getValue();
  }

  private static int padded(int length) {
    return (length + BLOCK - 1) / BLOCK * BLOCK;
  }
}

package chord.adapter.rocksdb;

import static chord.adapter.rocksdb.FileOperations.sync;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import chord.core.replication.replica.StoreFormat;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.rocksdb.NativeLibraryLoader;
import org.rocksdb.RocksDB;

/**
 * A node's directory, held by one process at a time.
 *
 * <pre>
 * FORMAT      the version of the store's format, as text
 * LOCK        locked while a node runs
 * journal     the latest changes
 * native/     RocksDB's library, unpacked at each start unless java.library.path has it
 * rocksdb/    the keys, and all values but the large ones
 * set-aside/  earlier stores that were damaged or rolled back
 * values/     the large values
 * </pre>
 */
final class DataDirectory implements AutoCloseable {
  static final String MAKE_ROOM =
      "The disk is full. Make room on it, but delete nothing in the data directory.";

  static final String DATABASE = "rocksdb";
  static final String JOURNAL = "journal";
  static final String VALUES = "values";

  private static final String FORMAT = "FORMAT";
  private static final String DRAFT = "FORMAT.new";
  private static final String LOCK = "LOCK";
  private static final int NONE = 0;

  /** What a fresh volume holds, or a first start that was cut short. */
  private static final Set<String> AS_GOOD_AS_EMPTY = Set.of("lost+found", LOCK, DRAFT);

  private final Path path;
  private final FileChannel lock;
  private @Nullable DirectFile journal;

  private DataDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /** Takes the directory, making it if need be. One that is not a store is left untouched. */
  static DataDirectory claim(Path path) {
    return take(path, DataDirectory::prepare);
  }

  /** Moves the store out of the way, so that the next to claim the directory finds it empty. */
  static void setAside(Path path) {
    take(path, DataDirectory::moveStore).close();
  }

  private interface Step {
    void run(DataDirectory locked) throws IOException;
  }

  private static DataDirectory take(Path path, Step first) {
    try {
      Files.createDirectories(path);
      if (readFormat(path) == NONE && !holdsStore(path)) {
        checkEmpty(path);
      }
      DataDirectory directory =
          new DataDirectory(path, FileChannel.open(path.resolve(LOCK), CREATE, WRITE));
      try {
        directory.lock();
        first.run(directory);
        return directory;
      } catch (IOException | RuntimeException e) {
        directory.close();
        throw e;
      }
    } catch (IOException e) {
      throw StoreException.of(
          path,
          e,
          "cannot use the data directory " + path + ": " + reason(e),
          unlessFull(path, "Give --data a directory that you can write to."));
    }
  }

  Path database() {
    return path.resolve(DATABASE);
  }

  Path values() {
    return path.resolve(VALUES);
  }

  /** A place for files that need not outlive a start. */
  Path scratch() {
    return path.resolve("scratch");
  }

  DirectFile journal() {
    return requireNonNull(journal);
  }

  @Override
  public void close() {
    try (lock) {
      if (journal != null) {
        journal.close();
      }
    } catch (IOException e) {
      throw new StoreException("cannot close " + path + ": " + reason(e), "", e);
    }
  }

  /** Refuses a format that is newer than this program's. */
  private static int readFormat(Path path) throws IOException {
    if (!Files.exists(path.resolve(FORMAT))) {
      return NONE;
    }
    String text = Files.readString(path.resolve(FORMAT), ISO_8859_1).strip();
    if (!text.matches("[1-9]\\d{0,8}")) {
      if (holdsStore(path)) {
        return NONE;
      }
      throw new StoreException(
          path.resolve(FORMAT) + " does not hold a format number",
          "Give --data the directory of a chord node, or an empty one.",
          null);
    }
    if (Integer.parseInt(text) > StoreFormat.VERSION) {
      throw new StoreException(
          "the data directory %s has format %s, which is newer than this chord's format %s"
              .formatted(path, text, StoreFormat.VERSION),
          "Run the newer chord that wrote it.",
          null);
    }
    return Integer.parseInt(text);
  }

  private static void checkEmpty(Path path) throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      if (!files.allMatch(file -> AS_GOOD_AS_EMPTY.contains(file.getFileName().toString()))) {
        throw new StoreException(
            "the directory " + path + " is not empty, and is not a node's data directory",
            "Give --data a new or empty directory.",
            null);
      }
    }
  }

  private void lock() throws IOException {
    boolean locked;
    try {
      locked = lock.tryLock() != null;
    } catch (OverlappingFileLockException heldInThisProcess) {
      locked = false;
    }
    if (!locked) {
      throw new StoreException(
          "the data directory " + path + " is in use by another node",
          "Stop that node, or give this one a directory of its own with --data.",
          null);
    }
  }

  /** Whether the directory is a node's, whatever has become of its format file. */
  private static boolean holdsStore(Path path) {
    return Files.exists(path.resolve(JOURNAL))
        && Files.exists(path.resolve(DATABASE).resolve("CURRENT"));
  }

  private void moveStore() throws IOException {
    SetAside setAside = new SetAside(path);
    setAside.beginMove();
    markFormat();
    setAside.finishMove();
  }

  /** An older format is read as it is, but its program must not open the store after this one. */
  private void markFormat() throws IOException {
    if (readFormat(path) < StoreFormat.VERSION) {
      sync(Files.writeString(path.resolve(DRAFT), StoreFormat.VERSION + "\n"));
      Files.move(path.resolve(DRAFT), path.resolve(FORMAT), StandardCopyOption.ATOMIC_MOVE);
      sync(path);
    }
  }

  private void prepare() throws IOException {
    if (readFormat(path) == NONE && holdsStore(path)) {
      throw new DamageException("its file FORMAT is missing or holds no number");
    }
    if (readFormat(path) < Journal.FORMAT_OF_SIZE) {
      Journal.lengthen(path.resolve(JOURNAL));
    }
    if (holdsStore(path)) {
      Files.createDirectories(values()); // If the disk is full, the older program can still start.
    }
    markFormat();
    new SetAside(path).finishMove();
    syncLogs(Files.createDirectories(database()));
    Files.createDirectories(values());
    journal = DirectFile.open(path.resolve(JOURNAL));
    sync(path);
    Path parent = path.toRealPath().resolve("..");
    // Syncing a directory takes the right to read it. A parent that withholds that, as with mode
    // 0711, is another user's, who made this directory beforehand.
    if (Files.isReadable(parent)) {
      sync(parent);
    }
    loadLibrary(Files.createDirectories(path.resolve("native")));
  }

  /**
   * Left to itself, RocksDB strands a copy of its library in the temp directory at each crash. Here
   * it replaces the last one, and the lock keeps other nodes from doing so at the same time.
   */
  private static void loadLibrary(Path place) throws IOException {
    try {
      NativeLibraryLoader.getInstance().loadLibrary(place.toAbsolutePath().toString());
      RocksDB.loadLibrary();
    } catch (UnsatisfiedLinkError | RuntimeException e) {
      throw new StoreException(
          "cannot load RocksDB from " + place + ": " + e.getMessage(),
          unlessFull(place, "The data directory must be writable, and not mounted noexec."),
          e);
    }
  }

  /**
   * A killed process may have left its last write unsynced, and this one is about to build on it.
   */
  private static void syncLogs(Path database) throws IOException {
    for (Path log : FileOperations.list(database, "*.log")) {
      sync(log);
    }
  }

  private static String unlessFull(Path path, String advice) {
    return Volume.of(path).isFull() ? MAKE_ROOM : advice;
  }

  static String reason(IOException e) {
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    } else if (e instanceof FileAlreadyExistsException inTheWay) {
      return inTheWay.getFile() + " is not a directory";
    } else if (e instanceof FileSystemException known && known.getReason() != null) {
      return known.getReason();
    }
    return String.valueOf(e.getMessage());
  }
}

package chord.adapter.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import chord.core.port.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.rocksdb.FlushOptions;
import org.rocksdb.RocksDBException;

/** Makes a store with data in every kind of file, and damages those files. */
final class StoreFiles {
  private StoreFiles() {}

  /**
   * Leaves the store as a crash would, and returns what it holds: k0000 to k0999 in one table file,
   * every hundredth of them changed and k0001 deleted in a second, "log" in RocksDB's log, and
   * "new" and the deletion of k0002 in the journal.
   */
  static NavigableMap<String, String> fill(Path directory) throws RocksDBException {
    NavigableMap<String, String> model = new TreeMap<>();
    Database database = new Database(directory, Volume::of);
    try (JournaledStore journaledStore = JournaledStore.open(database)) {
      for (int stride : new int[] {1, 100}) {
        Random random = new Random(stride);
        for (int i = 0; i < 1000; i += stride) {
          byte[] value = new byte[50];
          random.nextBytes(value);
          model.put("k%04d".formatted(i), HexFormat.of().formatHex(value));
          journaledStore.put(bytes("k%04d".formatted(i)), bytes(HexFormat.of().formatHex(value)));
        }
        if (stride > 1) {
          journaledStore.delete(bytes("k0001"));
        }
        journaledStore.checkpoint();
        flush(database);
      }
      journaledStore.put(bytes("log"), bytes("v"));
      journaledStore.checkpoint();
      journaledStore.put(bytes("new"), bytes("v"));
      journaledStore.delete(bytes("k0002"));
      journaledStore.commit();
    }
    model.keySet().removeAll(List.of("k0001", "k0002"));
    model.put("log", "v");
    model.put("new", "v");
    return model;
  }

  /** Bytes that do not compress. */
  static byte[] random(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }

  static void flush(Database database) throws RocksDBException {
    try (FlushOptions waiting = new FlushOptions()) {
      database.rocks().flush(waiting);
    }
  }

  static NavigableMap<String, String> contents(Store.Transaction map) {
    NavigableMap<String, String> all = new TreeMap<>();
    map.scan(bytes("a"), bytes("z"), (key, value) -> all.put(text(key), text(value)) == null);
    return all;
  }

  /** The first of the database's files that match the glob. */
  static Path file(Path directory, String glob) throws IOException {
    return FileOperations.list(directory.resolve("rocksdb"), glob).get(0);
  }

  /** The files in the directory that the work syncs, in order. */
  static List<String> syncedDuring(Path directory, Runnable work) throws IOException {
    Path events = directory.resolve("syncs.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileForce").withoutThreshold();
      recording.start();
      work.run();
      recording.stop();
      recording.dump(events);
    }
    return RecordingFile.readAllEvents(events).stream()
        .sorted(Comparator.comparing(RecordedEvent::getStartTime))
        .map(event -> event.getString("path"))
        .filter(path -> path.startsWith(directory.toString()))
        .toList();
  }

  static List<Path> valueFiles(Path directory) throws IOException {
    return FileOperations.list(directory.resolve("values"), "*");
  }

  static void damage(Path file, UnaryOperator<byte[]> change) throws IOException {
    Files.write(file, change.apply(Files.readAllBytes(file)));
  }

  static byte[] flip(byte[] bytes, int at) {
    bytes[at] ^= 1;
    return bytes;
  }

  static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }

  static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }
}

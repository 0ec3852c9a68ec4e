package chord.adapter.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.core.port.Store.Transaction;
import java.io.File;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real RocksDB on a pretended small volume, whose free space follows the real files. */
@Timeout(120)
class FullDiskTest {
  private static final long SIZE = 24 << 20;

  /** Half of this volume is its reserve. */
  private static final int FILLED = 13 << 20;

  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();
  @TempDir Path directory;
  private RocksStore store;

  @AfterEach
  void close() {
    store.close();
  }

  /** A delete leaves a tombstone of 17 bytes, or some other small record. */
  @ParameterizedTest
  @CsvSource({"8192, 17", "32768, 1", "262144, 17", "262144, 1"})
  void deletesGiveTheSpaceBackAndKeepTheRest(int valueBytes, int leftBytes) {
    open();
    int count = FILLED / valueBytes;
    for (int i = 0; i < count; i++) {
      int number = i;
      write(map -> map.put(key(number), value(number, valueBytes)));
    }
    store.close();
    open();
    // A full store is compacted at once, which empties its logs. The deletes need another turn.
    await().atMost(Duration.ofSeconds(60)).until(() -> used(".log") == 0 && store.isFull());

    for (int i = 0; i < count; i += 2) {
      byte[] key = key(i);
      write(map -> map.put(key, new byte[leftBytes]));
    }
    await().atMost(Duration.ofSeconds(60)).until(() -> !store.isFull());
    for (int i = 1; i < count; i += 2) {
      byte[] key = key(i);
      byte[] kept = run(map -> map.get(key));
      assertThat(kept).isEqualTo(value(i, valueBytes));
    }
  }

  private void open() {
    Database database = new Database(directory, path -> new Volume(SIZE, () -> SIZE - used("")));
    store = new RocksStore(database, Runnable::run, Runnable::run, failure::complete);
  }

  private long used(String suffix) {
    return Stream.of("rocksdb", "values")
        .flatMap(folder -> Stream.of(directory.resolve(folder).toFile().listFiles()))
        .filter(file -> file.getName().endsWith(suffix))
        .mapToLong(File::length)
        .sum();
  }

  private void write(Consumer<Transaction> work) {
    run(
        map -> {
          work.accept(map);
          return true;
        });
  }

  private <T> T run(Function<Transaction, T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    store.submit(work, result::complete);
    CompletableFuture.anyOf(result, failure).join();
    assertThat(failure).isNotDone();
    return result.join();
  }

  /** Scattered, as the points of keys are. */
  private static byte[] key(int i) {
    return ByteBuffer.allocate(5).put((byte) 1).putInt(i * 0x9e3779b9).array();
  }

  private static byte[] value(int i, int size) {
    byte[] value = new byte[size];
    new Random(i).nextBytes(value);
    return value;
  }
}

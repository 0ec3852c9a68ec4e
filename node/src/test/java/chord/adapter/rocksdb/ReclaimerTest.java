package chord.adapter.rocksdb;

import static chord.adapter.rocksdb.StoreFiles.bytes;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

@SuppressWarnings("try") // A reclaimer works for as long as it is open.
class ReclaimerTest {
  private static final int MIB = 1 << 20;

  @TempDir Path directory;
  private Database database;
  private JournaledStore journaledStore;

  @BeforeEach
  void open() {
    database = new Database(directory, Volume::of);
    journaledStore = JournaledStore.open(database);
  }

  @AfterEach
  void close() {
    journaledStore.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deletedValuesGiveTheirSpaceBackThoughTheNodeCrashedMeanwhile(boolean flushed)
      throws RocksDBException {
    fill(flushed);
    for (int i = 1; i < 8; i++) {
      if (i % 2 == 0) {
        journaledStore.delete(key(i));
      } else {
        journaledStore.put(key(i), new byte[17]);
      }
      journaledStore.commit();
      if (i == 4) {
        journaledStore.checkpoint();
      }
    }
    close();
    open();
    assertThat(journaledStore.garbage().bytes() / (double) MIB).isBetween(6.9, 7.1);

    awaitSizeUnder(2 * MIB);
    assertThat(journaledStore.get(key(0))).hasSize(MIB);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 6})
  void droppedRangeGivesItsSpaceBack(int keys) throws RocksDBException {
    fill(true);
    journaledStore.deleteRange(key(1), key(1 + keys));
    journaledStore.commit();

    awaitSizeUnder((9L - keys) * MIB);
    assertThat(StoreFiles.contents(journaledStore)).hasSize(8 - keys);
  }

  @Test
  void idleStoreGivesItsMemtableBack() throws RocksDBException {
    fill(false);
    RocksDB rocks = database.rocks();
    String memory = "rocksdb.cur-size-all-mem-tables";
    assertThat(rocks.getLongProperty(memory)).isGreaterThan(8 * MIB);

    try (Reclaimer reclaimer =
        new Reclaimer(database, journaledStore.garbage(), Duration.ofMillis(1))) {
      await().pollInterval(10, MILLISECONDS).until(() -> rocks.getLongProperty(memory) < MIB);
    }
  }

  @Test
  void deleteOfAKnownValueIsCountedOnceThoughTheNodeCrashedMeanwhile() throws RocksDBException {
    fill(true);
    byte[] value = journaledStore.get(key(0));
    journaledStore.delete(key(0), value);
    journaledStore.checkpoint();
    journaledStore.delete(key(1), value);
    journaledStore.commit();

    close();
    open();

    assertThat(journaledStore.garbage().bytes() / (double) MIB).isBetween(1.9, 2.1);
    assertThat(StoreFiles.contents(journaledStore)).hasSize(6);
  }

  @Test
  void overwritesAndDeletesOfAbsentKeysAreNoGarbage() throws RocksDBException {
    fill(false);
    long before = journaledStore.garbage().bytes();
    journaledStore.put(key(0), StoreFiles.random(MIB));
    journaledStore.delete(bytes("absent"));
    journaledStore.checkpoint();

    assertThat(journaledStore.garbage().bytes()).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource({
    "1000, 49, 0, false",
    "1000, 50, 0, true",
    "1000, 499, 10, false",
    "1000, 500, 10, true",
    "1, 0, 0, false"
  })
  void storeIsRewrittenOnlyForALargeShareOfGarbage(
      long size, long garbage, long growth, boolean worth) {
    assertThat(Reclaimer.isWorthRewriting(size * MIB, garbage * MIB, growth * MIB))
        .isEqualTo(worth);
  }

  private void fill(boolean flushed) throws RocksDBException {
    for (int i = 0; i < 8; i++) {
      journaledStore.put(key(i), StoreFiles.random(MIB));
    }
    journaledStore.commit();
    if (flushed) {
      StoreFiles.flush(database);
    }
  }

  private void awaitSizeUnder(long bytes) {
    assertThat(size()).isGreaterThan(8 * MIB);
    try (Reclaimer reclaimer =
        new Reclaimer(database, journaledStore.garbage(), Duration.ofMillis(1))) {
      await()
          .pollInterval(10, MILLISECONDS)
          .atMost(30, SECONDS)
          .until(() -> size() < bytes && journaledStore.garbage().bytes() < MIB);
    }
  }

  private long size() {
    return Stream.of(database.folder().toFile().listFiles()).mapToLong(File::length).sum();
  }

  private static byte[] key(int i) {
    return bytes("k" + i);
  }
}

package chord.adapter.rocksdb;

import static chord.adapter.rocksdb.StoreFiles.bytes;
import static chord.adapter.rocksdb.StoreFiles.damage;
import static chord.adapter.rocksdb.StoreFiles.file;
import static chord.adapter.rocksdb.StoreFiles.flip;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

@SuppressWarnings("try") // A scrubber works for as long as it is open.
class ScrubberTest {
  @TempDir Path directory;

  @BeforeEach
  void fill() throws RocksDBException {
    StoreFiles.fill(directory);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void idleStoreReportsAFlippedBitThatNobodyReads(boolean olderFormat) throws Exception {
    if (olderFormat) {
      try (Options plain = new Options();
          RocksDB rocks = RocksDB.open(plain, directory.resolve("rocksdb").toString())) {
        rocks.compactRange();
        assertThat(rocks.getLiveFilesMetaData().get(0).fileChecksum()).isEmpty();
      }
    }
    damage(file(directory, "*.sst"), bytes -> flip(bytes, bytes.length / 2));
    CompletableFuture<Throwable> failure = new CompletableFuture<>();

    try (RocksStore store =
        RocksStore.open(directory, Runnable::run, Runnable::run, failure::complete)) {
      assertIsDamage(failure.get(30, SECONDS), ".sst");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"fails its checksum", "is missing"})
  void damageToLargeValuesThatNobodyReadsIsFound(String what) throws Exception {
    Database database = new Database(directory, Volume::of);
    try (SeparatingStore store = SeparatingStore.open(database)) {
      store.put(bytes("large"), StoreFiles.random(100_000));
      store.commit();
      Path file = StoreFiles.valueFiles(directory).get(0);
      if (what.equals("is missing")) {
        Files.delete(file);
      } else {
        damage(file, bytes -> flip(bytes, bytes.length - 1));
      }
      try (Scrubber scrubber = new Scrubber(database, store.log().files())) {
        assertIsDamage(awaitFailure(database), ".values " + what);
      }
    }
  }

  @Test
  void largeValuesThatAreWrittenAndDeletedMeanwhileAreNotDamage() {
    Database database = new Database(directory, path -> new Volume(64 << 20, () -> 64 << 20));
    try (SeparatingStore store = SeparatingStore.open(database)) {
      try (Scrubber scrubber = new Scrubber(database, store.log().files(), Duration.ZERO)) {
        for (int i = 0; i < 400; i++) {
          store.put(bytes("large" + i % 20), StoreFiles.random(100_000 + i));
          store.commit();
        }
      }

      assertThatCode(database::checkBackground).doesNotThrowAnyException();
    }
  }

  /** Counted from the end, these are the footer, the properties, the index and the filter. */
  @ParameterizedTest
  @ValueSource(ints = {1, 20, 500, 1_400, 2_200})
  void everyPartOfATableFileIsChecked(int fromEnd) throws Exception {
    try (Database database = new Database(directory, Volume::of)) {
      damage(file(directory, "*.sst"), bytes -> flip(bytes, bytes.length - fromEnd));
      try (Scrubber scrubber = new Scrubber(database, Map.of())) {
        assertIsDamage(awaitFailure(database), ".sst fails its checksum");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"*.sst", "MANIFEST-*"})
  void fileThatGoesMissingWhileTheStoreIsOpenIsDamage(String glob) throws Exception {
    try (Database database = new Database(directory, Volume::of)) {
      Files.delete(file(directory, glob));
      try (Scrubber scrubber = new Scrubber(database, Map.of())) {
        assertIsDamage(awaitFailure(database), "is missing");
      }
    }
  }

  @Test
  void laterPassFindsDamageToAFileThatTheFirstDidNotSee() throws Exception {
    try (Database database = new Database(directory.resolve("new"), Volume::of);
        Scrubber scrubber = new Scrubber(database, Map.of(), Duration.ZERO)) {
      database.rocks().put(bytes("a"), bytes("v"));
      StoreFiles.flush(database);
      damage(file(directory.resolve("new"), "*.sst"), bytes -> flip(bytes, 0));

      assertIsDamage(awaitFailure(database), ".sst fails its checksum");
    }
  }

  @Test
  void damageThatACompactionFindsIsReportedWithoutAWrite() throws Exception {
    try (Database database = new Database(directory, Volume::of)) {
      damage(file(directory, "*.sst"), bytes -> flip(bytes, bytes.length / 2));
      assertThatThrownBy(() -> database.rocks().compactRange())
          .isInstanceOf(RocksDBException.class);

      assertIsDamage(awaitFailure(database), "checksum");
    }
  }

  @Test
  void fileThatACompactionDeletesMeanwhileIsNotDamage() throws Exception {
    try (Database database = new Database(directory, Volume::of);
        CompactRangeOptions all = new CompactRangeOptions()) {
      all.setBottommostLevelCompaction(CompactRangeOptions.BottommostLevelCompaction.kForce);
      for (int round = 0; round < 10; round++) {
        for (String key : new String[] {"a", "b", "c"}) {
          database.rocks().put(bytes(key), StoreFiles.random(400_000));
          StoreFiles.flush(database);
        }
        try (Scrubber scrubber = new Scrubber(database, Map.of(), Duration.ZERO)) {
          database.rocks().compactRange(database.rocks().getDefaultColumnFamily(), null, null, all);
          database.rocks().compactRange(database.rocks().getDefaultColumnFamily(), null, null, all);
        }
      }

      assertThatCode(database::checkBackground).doesNotThrowAnyException();
    }
  }

  private static Throwable awaitFailure(Database database) {
    return await()
        .pollInterval(10, MILLISECONDS)
        .atMost(5, MINUTES)
        .until(() -> catchThrowable(database::checkBackground), Objects::nonNull);
  }

  private static void assertIsDamage(Throwable failure, String what) {
    assertThat(failure)
        .hasMessageContaining(what)
        .isInstanceOfSatisfying(StoreException.class, e -> assertThat(e.isDamage()).isTrue());
  }
}

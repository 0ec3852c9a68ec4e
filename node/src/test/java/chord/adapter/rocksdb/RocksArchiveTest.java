package chord.adapter.rocksdb;

import static chord.adapter.rocksdb.StoreFiles.bytes;
import static chord.adapter.rocksdb.StoreFiles.damage;
import static chord.adapter.rocksdb.StoreFiles.file;
import static chord.adapter.rocksdb.StoreFiles.flip;
import static chord.adapter.rocksdb.StoreFiles.text;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.port.Store;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.MutableColumnFamilyOptions;
import org.rocksdb.RocksDBException;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RocksArchiveTest {
  @TempDir Path directory;
  private NavigableMap<String, String> model;

  @BeforeEach
  void fill() throws RocksDBException {
    model = StoreFiles.fill(directory);
  }

  @Test
  void storeThatIsSetAsideIsReadWholeAndItsPlaceIsEmpty() {
    assertThat(salvaged()).isEqualTo(model);
    assertThat(inUse()).isEmpty();
    byte[] value = read(map -> map.get(bytes("k0100")));
    assertThat(text(value)).isEqualTo(model.get("k0100"));
    assertThat(backwards("k0000", "k0004")).containsExactly("k0003", "k0000");
  }

  @Test
  void badBlocksHideOnlyTheirOwnKeys() throws IOException {
    damage(
        file(directory, "*.sst"),
        bytes -> flip(flip(flip(bytes, 100), bytes.length / 3), bytes.length * 2 / 3));

    NavigableMap<String, String> left = salvaged();

    assertThat(model).containsAllEntriesOf(left);
    // A block of 4 KiB holds fewer than 40 of the keys.
    assertThat(left.size()).isBetween(model.size() - 3 * 40, model.size() - 3 * 20);
    assertThat(left).containsKeys("k0000", "k0300", "k0700", "k0999", "log", "new");
    // Going backwards, RocksDB looks one key ahead, and so loses those at the edges of a bad block.
    assertThat(backwards("a", "z"))
        .isSubsetOf(left.keySet())
        .isSortedAccordingTo(Comparator.reverseOrder())
        .hasSizeGreaterThanOrEqualTo(left.size() - 3 * 2);
  }

  @Test
  void missingTableFileHidesNothingThatTheOthersHold() throws IOException {
    Files.delete(file(directory, "*.sst"));

    model.keySet().removeIf(key -> key.startsWith("k") && !key.endsWith("00"));
    assertThat(salvaged()).isEqualTo(model);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CURRENT", "MANIFEST-*"})
  void storeWithoutItsManifestStillGivesEveryValue(String glob) throws IOException {
    Files.delete(file(directory, glob));

    assertThat(salvaged()).containsAllEntriesOf(model);
  }

  @Test
  void withoutAManifestTheHighestStampWinsWhicheverFileLooksNewer() throws Exception {
    byte[] key = bytes("record");
    try (Database database = new Database(directory, Volume::of)) {
      database
          .rocks()
          .setOptions(MutableColumnFamilyOptions.builder().setDisableAutoCompactions(true).build());
      for (long stamp : new long[] {1, 3, 2}) {
        database.rocks().put(key, ByteBuffer.allocate(17).putLong(stamp).array());
        StoreFiles.flush(database);
      }
    }
    Files.delete(file(directory, "CURRENT"));
    RocksStore.setAside(directory);

    byte[] record = read(map -> map.get(key));

    assertThat(ByteBuffer.wrap(record).getLong()).isEqualTo(3);
  }

  @Test
  void badRecordInALogHidesNeitherEarlierNorLaterOnes() throws Exception {
    int badAt;
    Path log;
    try (Database database = new Database(directory, Volume::of)) {
      log = FileOperations.list(database.folder(), "*.log").get(1);
      database.rocks().put(bytes("before"), bytes("v"));
      badAt = (int) Files.size(log);
      database.rocks().put(bytes("bad"), new byte[40_000]);
      database.rocks().put(bytes("after"), bytes("v"));
    }
    // As a type, this makes RocksDB's own reader loop.
    damage(log, bytes -> ByteBuffer.wrap(bytes).put(badAt + 6, (byte) 5).array());

    model.putAll(Map.of("before", "v", "after", "v"));
    assertThat(salvaged()).isEqualTo(model);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void largeValuesAreSetAsideTooAndABadOneHidesNoOther(boolean withManifest) throws Exception {
    Database database = new Database(directory, Volume::of);
    try (SeparatingStore store = SeparatingStore.open(database)) {
      store.put(bytes("bad"), StoreFiles.random(100_000));
      store.put(bytes("in a table"), StoreFiles.random(100_001));
      store.checkpoint();
      StoreFiles.flush(database);
      store.put(bytes("in the journal"), StoreFiles.random(100_002));
      store.commit();
    }
    damage(StoreFiles.valueFiles(directory).get(0), bytes -> flip(bytes, 5));
    if (!withManifest) {
      Files.delete(file(directory, "CURRENT"));
    }

    NavigableMap<String, String> left = salvaged();

    assertThat(left.keySet()).doesNotContain("bad").containsAll(model.keySet());
    assertThat(bytes(left.get("in a table"))).isEqualTo(StoreFiles.random(100_001));
    assertThat(bytes(left.get("in the journal"))).isEqualTo(StoreFiles.random(100_002));
    assertThat(StoreFiles.valueFiles(directory)).isEmpty();
  }

  @Test
  void storeWithoutItsDatabaseGivesItsJournal() throws IOException {
    FileOperations.deleteTree(directory.resolve("rocksdb"));

    assertThat(salvaged()).containsOnlyKeys("new");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void startFinishesAMoveThatWasCutShort(int moved) throws IOException {
    Path moving = Files.createDirectories(directory.resolve("set-aside/moving"));
    for (String part : List.of("rocksdb", "journal").subList(0, moved)) {
      Files.move(directory.resolve(part), moving.resolve(part));
    }

    assertThat(inUse()).isEmpty();
    assertThat(read(StoreFiles::contents)).isEqualTo(model);
  }

  @Test
  void discardedStoreIsGoneAndSoIsOneWhoseDeletionWasCutShort() throws IOException {
    Files.createDirectories(directory.resolve("set-aside/9.discarded/rocksdb"));
    RocksStore.setAside(directory);
    inUse();
    RocksStore.setAside(directory);

    try (RocksArchive archive = new RocksArchive(directory, Runnable::run)) {
      assertThat(archive.entries()).hasSize(2);
      Store oldest = archive.entries().get(0).store();
      assertThat(run(oldest, StoreFiles::contents)).isEqualTo(model);
      archive.entries().get(0).discard();
      assertThat(run(oldest, StoreFiles::contents)).isEmpty();
    }

    assertThat(directory.resolve("set-aside").toFile().list()).containsExactly("11");
  }

  private Map<String, String> inUse() {
    try (JournaledStore journaledStore = JournaledStore.open(new Database(directory, Volume::of))) {
      return StoreFiles.contents(journaledStore);
    }
  }

  private NavigableMap<String, String> salvaged() {
    RocksStore.setAside(directory);
    return read(StoreFiles::contents);
  }

  private List<String> backwards(String from, String to) {
    return read(
        map -> {
          List<String> keys = new ArrayList<>();
          map.scanBackwards(bytes(from), bytes(to), (key, value) -> keys.add(text(key)));
          return keys;
        });
  }

  private <T> T read(Function<Store.Transaction, T> work) {
    try (RocksArchive archive = new RocksArchive(directory, Runnable::run)) {
      return run(archive.entries().get(0).store(), work);
    }
  }

  private static <T> T run(Store store, Function<Store.Transaction, T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    store.submit(work, result::complete);
    return result.join();
  }
}

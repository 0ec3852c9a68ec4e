package chord.adapter.rocksdb;

import static chord.adapter.rocksdb.SeparatingStore.MOST_INLINE;
import static chord.adapter.rocksdb.StoreFiles.bytes;
import static chord.adapter.rocksdb.StoreFiles.damage;
import static chord.adapter.rocksdb.StoreFiles.flip;
import static chord.adapter.rocksdb.StoreFiles.random;
import static chord.adapter.rocksdb.StoreFiles.syncedDuring;
import static chord.adapter.rocksdb.StoreFiles.text;
import static chord.adapter.rocksdb.StoreFiles.valueFiles;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing the store writes nothing, so each restart here is also a crash. */
class SeparatingStoreTest {
  private static final int MIB = 1 << 20;

  /** Its files of values end at 1 MiB. */
  private static final Volume SMALL = new Volume(64 * MIB, () -> 64 * MIB);

  @TempDir Path directory;
  private Database database;
  private SeparatingStore store;

  @BeforeEach
  void open() {
    database = new Database(directory, path -> SMALL);
    store = SeparatingStore.open(database);
  }

  @AfterEach
  void close() {
    if (store != null) {
      store.close();
      store = null;
    }
  }

  @Test
  void everyCommitOutlivesCrashesAndCollectionsAndNoGarbageIsLost() throws IOException {
    Random random = new Random(1);
    NavigableMap<String, String> model = new TreeMap<>();
    long now = 0;
    for (int life = 0; life < 12; life++) {
      ValueCollector collector = new ValueCollector(store, SMALL.reserve(), now);
      for (int commits = random.nextInt(120); commits > 0; commits--) {
        for (int changes = random.nextInt(4); changes > 0; changes--) {
          changeAtRandom(random, model);
        }
        store.commit();
        now += Duration.ofSeconds(random.nextInt(3)).toNanos();
        collector.step(now, random.nextBoolean() ? SMALL.size() : SMALL.reserve() / 2);
      }
      for (int changes = random.nextInt(8); changes > 0; changes--) {
        changeAtRandom(random, new TreeMap<>());
      }

      close();
      open();

      assertThat(StoreFiles.contents(store).equals(model)).as("life %d", life).isTrue();
    }

    ValueCollector collector = new ValueCollector(store, SMALL.reserve(), now);
    while (collector.step(now, SMALL.reserve() / 2) != ValueCollector.NEVER) {
      now += Duration.ofSeconds(1).toNanos();
    }
    long large =
        model.values().stream().mapToInt(String::length).filter(n -> n > MOST_INLINE).sum();
    assertThat(store.log().live()).isEqualTo(large).isPositive();
    assertThat(store.log().garbage()).isZero();
    assertThat(valueFiles(directory)).hasSameSizeAs(store.log().files().keySet());
  }

  @ParameterizedTest
  @ValueSource(ints = {MOST_INLINE, MOST_INLINE + 1, 4 * MIB + 77})
  void onlyALargeValueGoesToTheLogAndItIsReadBeforeItsCommit(int size) throws IOException {
    store.put(bytes("a"), random(size));

    assertThat(store.get(bytes("a"))).isEqualTo(random(size));
    assertThat(valueFiles(directory)).hasSize(size > MOST_INLINE ? 1 : 0);
  }

  @Test
  void valueIsSyncedBeforeThePointerToIt() throws IOException {
    Path values = directory.resolve("values");
    String file = values.resolve("1.values").toString();
    String journal = directory.resolve("journal").toString();

    assertThat(syncedDuring(directory, () -> commit("a", random(MIB / 4))))
        .containsExactly(values.toString(), file, journal);
    assertThat(syncedDuring(directory, () -> commit("b", random(MIB / 4))))
        .containsExactly(file, journal);
    assertThat(syncedDuring(directory, () -> commit("c", bytes("v")))).containsExactly(journal);
  }

  @Test
  void fileStaysUntilTheEndOfItsLastValueIsCommitted() throws IOException {
    commit("a", random(MIB));
    store.delete(bytes("a"));
    database.journal().close();
    assertThatThrownBy(store::commit).isInstanceOf(StoreException.class);
    close();
    open();
    assertThat(store.get(bytes("a"))).isEqualTo(random(MIB));

    store.delete(bytes("a"), random(MIB));
    store.commit();

    assertThat(valueFiles(directory)).isEmpty();
  }

  @Test
  void valueThatLooksLikeAPointerIsOnlyAValue() {
    byte[] secret = random(MIB);
    commit("secret", secret);
    byte[] forged = new ValuePointer(1, 0, MIB, ValuePointer.checksumOf(secret)).toBytes();

    commit("a", forged);
    assertThat(store.get(bytes("a"))).isEqualTo(forged);

    store.delete(bytes("a"), forged);
    store.commit();
    assertThat(store.log().live()).isEqualTo(MIB);
  }

  @Test
  void keysOfTheStoresOwnRecordsAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> store.put(ValueFile.KEYS_START, bytes("v")));
  }

  @Test
  void flippedBitInAValueIsDamage() throws IOException {
    commit("a", random(MIB));
    damage(valueFiles(directory).get(0), bytes -> flip(bytes, 1_000));

    assertIsDamage(() -> store.get(bytes("a")), "fails its checksum");
  }

  @Test
  void startRefusesAFileThatIsCutShortOrMissingAndDeletesNoOther() throws IOException {
    commit("a", random(MIB));
    store.put(bytes("uncommitted"), random(MIB));
    close();
    Path first = valueFiles(directory).get(0);

    damage(first, bytes -> Arrays.copyOf(bytes, bytes.length - 1));
    assertIsDamage(this::open, "is cut short");
    Files.delete(first);
    assertIsDamage(this::open, "is missing");

    assertThat(valueFiles(directory)).hasSize(1);
  }

  @Test
  void tornTailOfAFileIsNoDamage() throws IOException {
    commit("a", random(MIB / 4));
    close();
    damage(valueFiles(directory).get(0), bytes -> flip(Arrays.copyOf(bytes, MIB), MIB - 1));

    open();
    commit("b", random(MIB));

    assertThat(store.get(bytes("a"))).isEqualTo(random(MIB / 4));
  }

  @Test
  void largeValueOfAnOlderFormatIsReadAndReplaced() throws IOException {
    close();
    try (JournaledStore older = JournaledStore.open(new Database(directory, Volume::of))) {
      older.put(bytes("a"), random(MIB));
      older.commit();
    }
    Files.delete(directory.resolve("values"));
    Files.writeString(directory.resolve("FORMAT"), "8\n");

    open();
    assertThat(store.get(bytes("a"))).isEqualTo(random(MIB));
    commit("a", random(2 * MIB));

    assertThat(store.get(bytes("a"))).isEqualTo(random(2 * MIB));
    store.checkpoint();
    assertThat(store.garbage().bytes()).as("the replaced value").isGreaterThan(MIB / 2);
  }

  private void changeAtRandom(Random random, NavigableMap<String, String> model) {
    int number = random.nextInt(100, 140);
    String key = "k" + number;
    int kind = random.nextInt(40);
    if (kind == 0) {
      store.deleteRange(bytes(key), bytes("k" + (number + 5)));
      model.subMap(key, "k" + (number + 5)).clear();
    } else if (kind < 6) {
      store.delete(bytes(key));
      model.remove(key);
    } else {
      byte[] value =
          random(kind < 10 ? 17 : kind < 16 ? kind : MOST_INLINE + random.nextInt(200_000));
      store.put(bytes(key), value);
      model.put(key, text(value));
    }
  }

  private void commit(String key, byte[] value) {
    store.put(bytes(key), value);
    store.commit();
  }

  private static void assertIsDamage(ThrowingCallable work, String what) {
    assertThatThrownBy(work)
        .hasMessageContaining(what)
        .isInstanceOfSatisfying(StoreException.class, e -> assertThat(e.isDamage()).isTrue());
  }
}

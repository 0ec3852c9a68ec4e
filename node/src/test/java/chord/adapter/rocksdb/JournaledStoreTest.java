package chord.adapter.rocksdb;

import static chord.adapter.rocksdb.Journal.BLOCK;
import static chord.adapter.rocksdb.StoreFiles.bytes;
import static chord.adapter.rocksdb.StoreFiles.damage;
import static chord.adapter.rocksdb.StoreFiles.flip;
import static chord.adapter.rocksdb.StoreFiles.syncedDuring;
import static chord.adapter.rocksdb.StoreFiles.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.core.replication.replica.StoreFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Closing a journaled store writes nothing, so each restart here is also a crash. */
class JournaledStoreTest {
  private static final int SECTOR = 512;
  private static final String LARGE = "x".repeat(Journal.MAX_ENTRY);

  @TempDir Path directory;
  private JournaledStore journaledStore;

  @BeforeEach
  void open() {
    journaledStore = JournaledStore.open(new Database(directory, Volume::of));
  }

  @AfterEach
  void close() {
    if (journaledStore != null) {
      journaledStore.close();
      journaledStore = null;
    }
  }

  @Test
  void everyCommitOutlivesRestartsWhereverItIsKept() {
    Random random = new Random(1);
    NavigableMap<String, String> model = new TreeMap<>();
    for (int life = 0; life < 12; life++) {
      // Only some lives drop ranges or write much at once, so that others fill the journal.
      boolean small = life % 2 == 0;
      for (int commits = random.nextInt(small ? 2_500 : 700); commits > 0; commits--) {
        for (int changes = random.nextInt(4); changes > 0; changes--) {
          changeAtRandom(random, model, small);
        }
        journaledStore.commit();
      }
      assertThat(contents()).isEqualTo(model);
      journaledStore.put(bytes("uncommitted"), bytes("v"));

      close();
      open();

      assertThat(contents()).isEqualTo(model);
    }
  }

  @Test
  void powerCutKeepsAllOrNothingOfTheCommitInHand() throws IOException {
    Random random = new Random(1);
    NavigableMap<String, String> model = new TreeMap<>();
    Set<Boolean> outcomes = new HashSet<>();
    for (int cut = 0; cut < 40; cut++) {
      commit("safe" + cut, "v");
      model.put("safe" + cut, "v");
      byte[] before = Files.readAllBytes(journal());
      String value = String.valueOf(cut).repeat(random.nextInt(1, 4_000));
      journaledStore.put(bytes("a"), bytes(value));
      commit("b", value);
      close();
      byte[] torn = Files.readAllBytes(journal());
      for (int at = 0; at < torn.length; at += SECTOR) {
        if (random.nextInt(12) == 0) {
          System.arraycopy(before, at, torn, at, SECTOR);
        }
      }
      Files.write(journal(), torn);

      open();

      boolean kept = value.equals(contents().get("a"));
      if (kept) {
        model.putAll(Map.of("a", value, "b", value));
      }
      outcomes.add(kept);
      assertThat(contents()).isEqualTo(model);
    }
    assertThat(outcomes).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 7, 8, 23, BLOCK + 28, 2 * BLOCK + 5, 2 * BLOCK + 28})
  void damageBeforeAnAcknowledgedEntryIsRefusedRatherThanForgotten(int at) throws IOException {
    List.of("a", "b", "c").forEach(key -> commit(key, "v"));
    close();
    byte[] whole = Files.readAllBytes(journal());
    damage(journal(), bytes -> flip(bytes, at));

    assertThatThrownBy(this::open).hasMessageContainingAll("is damaged", "checksum");

    Files.write(journal(), whole);
    open();
    assertThat(contents()).containsOnlyKeys("a", "b", "c");
  }

  @ParameterizedTest
  @ValueSource(ints = {100_000, Journal.MAX_ENTRY - 4_000, Journal.MAX_ENTRY})
  void commitOfManySmallValuesOutlivesACrashOnEitherSideOfTheLargestEntry(int bytes) {
    int keys = bytes / 1_000;
    IntStream.range(0, keys).forEach(i -> journaledStore.put(bytes("k" + i), new byte[1_000]));
    journaledStore.commit();
    assertThat(journaledStore.isCheckpointed()).isEqualTo(bytes == Journal.MAX_ENTRY);

    close();
    open();

    assertThat(contents()).hasSize(keys);
  }

  @Test
  void missingJournalIsRefused() throws IOException {
    commit("a", "v");
    close();
    Files.delete(journal());

    assertThatThrownBy(this::open).hasMessageContaining("journal is missing");
  }

  /** The second size is that of an upgrade that a crash cut short. */
  @ParameterizedTest
  @ValueSource(ints = {Journal.FORMER_SIZE, 2 * Journal.FORMER_SIZE + 100})
  void shorterJournalOfAnOlderFormatIsReplayedAndThenFilledToItsNewEnd(int size)
      throws IOException {
    commit("old", "v");
    close();
    damage(journal(), bytes -> Arrays.copyOf(bytes, size));
    Files.writeString(directory.resolve("FORMAT"), "3\n");
    int commits = Journal.SIZE / BLOCK - 1;

    open();
    IntStream.range(0, commits).forEach(i -> commit("new" + i, "v"));
    assertThat(journaledStore.isCheckpointed()).isFalse();
    close();
    open();

    assertThat(contents()).containsKey("old").hasSize(1 + commits);
  }

  @ParameterizedTest
  @ValueSource(ints = {Journal.FORMAT_OF_SIZE, StoreFormat.VERSION})
  void journalThatIsCutToAnOlderFormatsSizeIsRefused(int format) throws IOException {
    commit("a", "v");
    close();
    Files.writeString(directory.resolve("FORMAT"), format + "\n");
    damage(journal(), bytes -> Arrays.copyOf(bytes, Journal.FORMER_SIZE));

    assertThatThrownBy(this::open).hasMessageContaining("wrong size");
  }

  @Test
  void journalOfAnotherStoreIsRefused(@TempDir Path elsewhere) throws IOException {
    close();
    try (JournaledStore other = JournaledStore.open(new Database(elsewhere, Volume::of))) {
      other.put(bytes("a"), bytes("v"));
      other.commit();
    }
    Files.write(journal(), Files.readAllBytes(elsewhere.resolve("journal")));

    assertThatThrownBy(this::open).hasMessageContaining("its database lacks");
  }

  @Test
  void valueThatLooksLikeAnEntryIsOnlyAValue(@TempDir Path elsewhere) throws IOException {
    try (JournaledStore other = JournaledStore.open(new Database(elsewhere, Volume::of))) {
      other.checkpoint();
      other.put(bytes("forged"), bytes("v"));
      other.commit();
    }
    String forged =
        text(Files.readAllBytes(elsewhere.resolve("journal"))).substring(BLOCK, 2 * BLOCK);
    // Placed at the third block, where the next epoch's third entry belongs.
    commit("a", "x".repeat(BLOCK - 33) + forged);
    assertThat(text(Files.readAllBytes(journal())).indexOf(forged)).isEqualTo(2 * BLOCK);
    journaledStore.checkpoint();
    commit("b", "v");

    close();
    open();

    assertThat(contents()).containsOnlyKeys("a", "b");
  }

  @Test
  void tornCheckpointLeavesTheJournalInForce() throws IOException {
    commit("a", "v");
    byte[] before = Files.readAllBytes(journal());
    commit("b", LARGE);
    close();
    Files.write(journal(), before);
    damage(log(), bytes -> Arrays.copyOf(bytes, bytes.length - 1));

    open();

    assertThat(contents()).containsOnlyKeys("a");
  }

  @Test
  void acknowledgedCheckpointDoesNotPassForATornOne() throws IOException {
    commit("a", LARGE);
    close();
    damage(log(), bytes -> Arrays.copyOf(bytes, bytes.length - 1));

    assertThatThrownBy(this::open).hasMessageContaining("its database lacks");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void checkpointLostFromAnOlderLogIsRefused(boolean wholeLog) throws IOException {
    commit("a", LARGE);
    close();
    Path older = log();
    open();
    commit("b", "v");
    close();
    damage(older, bytes -> Arrays.copyOf(bytes, wholeLog ? 0 : bytes.length - 1));

    assertThatThrownBy(this::open).hasMessageContainingAll("is damaged", "checkpoint");
  }

  @Test
  void firstStartThatWasCutShortIsFinished(@TempDir Path fresh) throws IOException {
    new Database(fresh, Volume::of).close();
    Files.write(fresh.resolve("journal"), new byte[BLOCK + 100]);

    try (JournaledStore first = JournaledStore.open(new Database(fresh, Volume::of))) {
      first.put(bytes("a"), bytes("v"));
      first.commit();
    }

    try (JournaledStore second = JournaledStore.open(new Database(fresh, Volume::of))) {
      assertThat(second.get(bytes("a"))).isEqualTo(bytes("v"));
    }
  }

  @Test
  void eachCommitIsSyncedAndSoIsTheLogThatAStartBuildsOn() throws IOException {
    Path inherited = log();
    close();

    assertThat(syncedDuring(directory, this::open)).contains(inherited.toString());
    assertThat(syncedDuring(directory, () -> commit("a", "v")))
        .containsExactly(journal().toString());
    assertThat(syncedDuring(directory, journaledStore::commit)).isEmpty();
  }

  @Test
  void damageBeforeAnAcknowledgedCheckpointIsRefusedRatherThanForgotten() throws IOException {
    commit("a", LARGE);
    close();
    damage(log(), bytes -> flip(bytes, 10));

    assertThatThrownBy(this::open).hasMessageContainingAll("is damaged", "checksum");
  }

  private void changeAtRandom(Random random, NavigableMap<String, String> model, boolean small) {
    String key = "k" + random.nextInt(100, 200);
    int kind = random.nextInt(small ? 2 : 0, 40);
    if (kind == 0) {
      String end = "k" + (Integer.parseInt(key.substring(1)) + 10);
      journaledStore.deleteRange(bytes(key), bytes(end));
      model.subMap(key, end).clear();
    } else if (kind < 10 && kind > 1) {
      journaledStore.delete(bytes(key));
      model.remove(key);
    } else {
      String value = kind == 1 ? LARGE : String.valueOf(kind).repeat(random.nextInt(3) * 1_000);
      journaledStore.put(bytes(key), bytes(value));
      model.put(key, value);
    }
  }

  private void commit(String key, String value) {
    journaledStore.put(bytes(key), bytes(value));
    journaledStore.commit();
  }

  private Map<String, String> contents() {
    return StoreFiles.contents(journaledStore);
  }

  private Path journal() {
    return directory.resolve("journal");
  }

  private Path log() throws IOException {
    return StoreFiles.file(directory, "*.log");
  }
}

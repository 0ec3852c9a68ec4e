package chord.cli;

import static org.assertj.core.api.Assertions.assertThat;

import chord.client.ChordClient;
import chord.core.replication.replica.StoreFormat;
import chord.proto.v1.PositionStatus;
import chord.server.ChordServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Opens data directories that earlier releases wrote. Each is a ring of one node with four
 * positions, which imported k0 to k40 and deleted k40. That of format 1 was then stopped. That of
 * format 2 made a table with an item and an index, and was killed. So did those of formats 3 to 5,
 * which last wrote a key with a deadline that only the journal holds.
 */
class OlderFormatsIT extends RingFixture {
  private static final String SESSION =
      "{\"key\":\"session\",\"value\":\"abc\",\"expires_at\":\"2100-01-01T00:00:00Z\"}\n";

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5})
  void storeKeepsItsPositionsAndItsDataAsTheRingGrows(int format) throws IOException {
    Path store = unpack(format);
    String keys = lines(40) + (format >= 3 ? SESSION : "");
    ChordServer old = start("old", ANY_PORT);
    awaitHealthy(old.address(), 1);

    assertKeysAre(keys);
    assertThat(indices(old)).containsExactlyInAnyOrder(0, 1, 2, 3);
    assertThat(store.resolve("FORMAT")).hasContent(String.valueOf(StoreFormat.VERSION));

    ChordServer joiner = start("new", ANY_PORT, old.address());
    awaitHealthy(joiner.address(), 2);
    List<Integer> chosen = indices(joiner);
    stop(List.of(old, joiner));
    joiner = start("new", ANY_PORT);
    old = start("old", ANY_PORT, joiner.address());
    awaitHealthy(old.address(), 2);

    assertKeysAre(keys);
    assertThat(indices(old)).containsExactlyInAnyOrder(0, 1, 2, 3);
    assertThat(indices(joiner)).isEqualTo(chosen).contains(0);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5})
  void storeKeepsItsTablesAndTheirIndexes(int format) throws IOException {
    unpack(format);
    awaitHealthy(start("old", ANY_PORT).address(), 1);

    Run query = chord("table", "query", "messages", "lobby", "--index", "by-room");

    assertThat(query.bytes().toStringUtf8())
        .isEqualTo("{\"user\":\"mary\",\"time\":150,\"room\":\"lobby\"}\n");
  }

  private void assertKeysAre(String lines) {
    assertThat(chord("list").out().lines())
        .containsExactlyElementsOf(
            lines.lines().map(line -> line.split("\"", -1)[3]).sorted().toList());
    assertThat(chord("export", "--prefix", "k3").out().lines()).hasSize(11);
    assertThat(chord("export").out().lines().filter(line -> line.startsWith("{\"key\"")))
        .containsExactlyInAnyOrderElementsOf(lines.lines().toList());
  }

  private static List<Integer> indices(ChordServer server) {
    try (ChordClient client = ChordClient.connect(server.address().toString())) {
      return client.status().orThrow().getPositionsList().stream()
          .map(PositionStatus::getIndex)
          .toList();
    }
  }

  private Path unpack(int format) throws IOException {
    Path store = directory.resolve("old");
    Files.createDirectories(store.resolve("rocksdb"));
    try (ZipInputStream zip =
        new ZipInputStream(getClass().getResourceAsStream("/format-" + format + ".zip"))) {
      for (ZipEntry file = zip.getNextEntry(); file != null; file = zip.getNextEntry()) {
        Files.copy(zip, store.resolve(file.getName()));
      }
    }
    assertThat(store.resolve("FORMAT")).hasContent(String.valueOf(format));
    return store;
  }
}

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
import org.junit.jupiter.api.Test;

/**
 * Opens a data directory that release 0.1.0 wrote: a ring of one node with four positions, which
 * imported k0 to k40, deleted k40, and was stopped.
 */
class FormatOneIT extends RingFixture {
  @Test
  void storeKeepsItsPositionsAndItsDataAsTheRingGrows() throws IOException {
    Path store = unpack();
    ChordServer old = start("old", ANY_PORT);
    awaitHealthy(old.address(), 1);

    assertRingHolds(lines(40));
    assertThat(indices(old)).containsExactlyInAnyOrder(0, 1, 2, 3);
    assertThat(store.resolve("FORMAT")).hasContent(String.valueOf(StoreFormat.VERSION));

    ChordServer joiner = start("new", ANY_PORT, old.address());
    awaitHealthy(joiner.address(), 2);
    List<Integer> chosen = indices(joiner);
    stop(List.of(old, joiner));
    joiner = start("new", ANY_PORT);
    old = start("old", ANY_PORT, joiner.address());
    awaitHealthy(old.address(), 2);

    assertRingHolds(lines(40));
    assertThat(indices(old)).containsExactlyInAnyOrder(0, 1, 2, 3);
    assertThat(indices(joiner)).isEqualTo(chosen).contains(0);
  }

  private static List<Integer> indices(ChordServer server) {
    try (ChordClient client = ChordClient.connect(server.address().toString())) {
      return client.status().orThrow().getPositionsList().stream()
          .map(PositionStatus::getIndex)
          .toList();
    }
  }

  private Path unpack() throws IOException {
    Path store = directory.resolve("old");
    Files.createDirectories(store.resolve("rocksdb"));
    try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/format-1.zip"))) {
      for (ZipEntry file = zip.getNextEntry(); file != null; file = zip.getNextEntry()) {
        Files.copy(zip, store.resolve(file.getName()));
      }
    }
    assertThat(store.resolve("FORMAT")).hasContent("1");
    return store;
  }
}

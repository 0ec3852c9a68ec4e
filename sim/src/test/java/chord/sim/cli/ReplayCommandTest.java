package chord.sim.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("NullAway.Init") // JUnit fills the directory in.
class ReplayCommandTest {
  @TempDir Path directory;

  private Run run(String command, String scenario) throws IOException {
    Path file = Files.writeString(directory.resolve("test.scenario"), scenario);
    return Run.of(command, file.toString(), "--json", "--out", directory.toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"finger-candidates 2", "routing flexible"})
  void recordingLeavesTheRunAsItIs(String table) throws IOException {
    String scenario =
        """
        nodes 8
        positions 2
        successors 2
        keys 20
        requests 10/s
        loss 1%
        lifetime 20s
        crashes 50%
        duration 6s
        at 0s partition 2
        at 2s heal
        """
            + table;
    ObjectNode plain = (ObjectNode) run("run", scenario).json();
    ObjectNode recorded = (ObjectNode) run("replay", scenario).json();

    assertEquals(6, recorded.remove("replay_seconds").asDouble());
    assertEquals(directory.resolve("replay.html").toString(), recorded.remove("replay").asText());
    assertTrue(recorded.has("trace_hash"));
    assertEquals(plain.without(List.of("report", "tables")), recorded);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          nodes 200                               | 3,200 positions | set 'positions 1'
          nodes 100;positions 1;lifetime 1s       | 6,100 positions | use fewer nodes
          nodes 1000;positions 1;routing flexible | 160,000 entries | use smaller tables
          """)
  void ringTooLargeToShowIsRefusedBeforeItRuns(String lines, String size, String advice)
      throws IOException {
    Run run = run("replay", lines.replace(';', '\n'));

    assertEquals(2, run.exit());
    assertTrue(run.err().contains(size) && run.err().contains(advice), run.err());
    assertFalse(Files.exists(directory.resolve("replay.html")));
  }
}

package chord.sim.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("NullAway.Init") // JUnit fills the directory in.
class RunCommandTest {
  private static final String SMALL =
      "nodes 12\npositions 2\nkeys 100\nrequests 20/s\nduration 30s\nsample-every 5s\n";

  @TempDir Path directory;

  private Run run(String scenario) throws IOException {
    Path file = Files.writeString(directory.resolve("test.scenario"), scenario);
    return Run.of("run", file.toString(), "--json", "--out", directory.toString());
  }

  @Test
  void outageShowsInTheTimelineAndLosesNothing() throws IOException {
    Run run = run(SMALL + "at 5s kill 50%\nat 15s restart\nat 20s join 3\nat 25s leave 1");

    assertEquals(0, run.exit(), run.out());
    JsonNode result = run.json();
    assertEquals(14, result.get("nodes_at_end").asInt());
    assertEquals(100, result.at("/store/intact").asInt());
    assertTrue(result.at("/store/healed").asBoolean());
    assertEquals(3, result.at("/tables/copies/0/mean_copies").asDouble(), 0.05);
    assertEquals(6, result.at("/tables/routing/1/nodes").asInt());
    assertTrue(result.at("/tables/copies/1/keys_in_minority").asInt() > 0);
    assertTrue(result.at("/tables/requests/2/failed_percent").asDouble() > 0);
    assertTrue(Files.readString(directory.resolve("report.html")).contains("is linearizable"));
    assertEquals(7, Files.readAllLines(directory.resolve("traffic.csv")).size());
  }

  @Test
  void deadMajorityIsReportedButIsNoFailure() throws IOException {
    Run run = run(SMALL + "at 5s kill 8");

    assertEquals(0, run.exit(), run.out());
    JsonNode store = run.json().get("store");
    int stranded = store.get("stranded").asInt();
    int destroyed = store.get("destroyed").asInt();
    assertTrue(stranded > 0 && destroyed > 0, store.toString());
    assertEquals(100, store.get("intact").asInt() + stranded + destroyed);
    assertFalse(store.get("healed").asBoolean());
  }

  @Test
  void ringWithNoNodeToCopyToIsNotExpectedToHeal() throws IOException {
    Run run = run("nodes 3\npositions 1\nkeys 20\nduration 3s\nat 1s kill 1");

    assertEquals(0, run.exit(), run.out());
    assertEquals(20, run.json().at("/store/intact").asInt());
    assertFalse(run.json().at("/store/healed").asBoolean());
  }

  @Test
  void partitionFailsRequestsUntilItHeals() throws IOException {
    JsonNode result = run(SMALL + "at 0s partition\nat 10s heal").json();

    assertTrue(result.at("/tables/requests/1/failed_percent").asDouble() > 20);
    assertEquals(0, result.at("/tables/requests/5/failed_percent").asDouble());
    assertTrue(result.at("/tables/pointers/0/wrong_successors").asInt() > 0);
    assertEquals(0, result.at("/tables/pointers/1/wrong_successors").asInt());
    assertTrue(result.at("/tables/pointers/2/wrong_successors").asInt() > 0);
    assertEquals(0, result.at("/tables/pointers/5/wrong_successors").asInt());
    assertEquals(100, result.at("/store/intact").asInt());
  }

  @Test
  void partitionCostsOneKindOfKeyItsAnswersAndTheOtherItsFreshness() throws IOException {
    Run run =
        run(SMALL.replace("keys 100", "keys 10\nap-keys 10") + "at 5s partition\nat 15s heal");

    assertEquals(0, run.exit(), run.out());
    JsonNode split = run.json().at("/tables/kinds/2");
    assertTrue(split.get("answered_percent").asDouble() < 80, split.toString());
    assertEquals(0, split.get("stale_percent").asDouble());
    assertEquals(100, split.get("ap_answered_percent").asDouble());
    assertTrue(split.get("ap_stale_percent").asDouble() > 0, split.toString());
    assertTrue(split.get("hints").asInt() > 0, split.toString());
    assertTrue(run.json().at("/tables/kinds/3/most_siblings").asInt() > 1);
    assertEquals(0, run.json().at("/tables/kinds/5/hints").asInt());
    assertEquals(10, run.json().at("/always_writable/intact").asInt());
    assertTrue(Files.exists(directory.resolve("kinds.png")));
  }

  @Test
  void hintsThatDieWithTheirMachinesAreReportedButAreNoFailure() throws IOException {
    Run run = run(SMALL + "ap-keys 100\nap-copies 1\nat 0s partition\nat 25s kill 3");

    assertEquals(0, run.exit(), run.out());
    JsonNode verdict = run.json().get("always_writable");
    int destroyed = verdict.get("destroyed").asInt();
    assertTrue(destroyed > 0, verdict.toString());
    assertEquals(100, verdict.get("intact").asInt() + destroyed + verdict.get("waiting").asInt());
  }

  @Test
  void churnReplacesNodesAndRepeatsExactly() throws IOException {
    String scenario = SMALL + "lifetime 1m\ncrashes 0%";
    Run run = run(scenario);

    assertEquals(run, run(scenario));
    JsonNode result = run.json();
    assertTrue(result.get("joins").asInt() > 0);
    assertEquals(12, result.get("nodes_at_end").asInt());
    assertEquals(100, result.at("/store/intact").asInt());
  }

  @ParameterizedTest
  @ValueSource(strings = {"chord", "bidirectional", "flexible"})
  void wrongPointersRiseWithACrashAndFallToNone(String table) throws IOException {
    String scenario =
        "nodes 12\npositions 1\nkeys 20\nrequests 0/s\nfingers-every 2s\nduration 20s\n";
    JsonNode rows =
        run(scenario + "routing " + table + "\nat 9.9s kill n3").json().at("/tables/pointers");

    assertEquals(List.of(0, 0, 0), wrongPointers(rows.get(8)));
    assertEquals(List.of(1, 1), wrongPointers(rows.get(9)).subList(0, 2));
    assertTrue(table.equals("flexible") || wrongPointers(rows.get(9)).get(2) > 0);
    assertEquals(List.of(0, 0, 0), wrongPointers(rows.get(19)));
  }

  private static List<Integer> wrongPointers(JsonNode row) {
    return Stream.of("wrong_successors", "wrong_predecessors", "wrong_fingers")
        .map(column -> row.get(column).asInt())
        .toList();
  }

  @Test
  void namedNodesStopAndRestartAndALateStopCountsAsDead() throws IOException {
    Run run =
        run(SMALL + "at 1s stop n2..n4\nat 1s restart n2\nat 11s restart\nat 29.999s stop n0");

    assertEquals(0, run.exit(), run.out());
    assertEquals(10, run.json().at("/tables/routing/1/nodes").asInt());
    assertEquals(12, run.json().at("/tables/routing/2/nodes").asInt());
    assertEquals(1, run.json().get("crashed").asInt());
    assertEquals(100, run.json().at("/store/intact").asInt());
  }

  @Test
  void ownerOfTheOnlyCopyTakesItsKeyAlong() throws IOException {
    Run run = run("nodes 8\npositions 1\nreplicas 1\nkeys 1\nduration 2s\nat 1s kill owner of k0");

    assertEquals(1, run.json().get("crashed").asInt());
    assertEquals(1, run.json().at("/store/destroyed").asInt());
  }

  @Test
  void nodeThatIsNotThereWhenItIsNamedIsAMistake() throws IOException {
    Run run = run("nodes 3\npositions 1\nkeys 1\nat 1s kill n1\nat 2s leave n1");

    assertEquals(2, run.exit());
    assertTrue(run.err().contains("line 5: n1 is not serving at that time"), run.err());
  }

  @Test
  void skewMakesAHotSpot() throws IOException {
    String scenario = "nodes 20\npositions 2\nkeys 200\nduration 5s\nsample-every 5s\nskew ";
    JsonNode even = run(scenario + "0").json().at("/tables/traffic/0");
    JsonNode skewed = run(scenario + "2").json().at("/tables/traffic/0");

    assertTrue(
        skewed.get("data_busiest").asDouble() > 1.5 * even.get("data_busiest").asDouble(),
        even + " " + skewed);
  }

  @Test
  void mistakeIsOneLineOfError() throws IOException {
    Run run = run("nodes 5\nat 3s kil 1");

    assertEquals(2, run.exit());
    assertTrue(
        run.err()
            .strip()
            .endsWith("test.scenario: line 2: unknown action 'kil'; did you mean 'kill'?"),
        run.err());
  }
}

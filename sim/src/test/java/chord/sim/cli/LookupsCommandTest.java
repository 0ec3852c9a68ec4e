package chord.sim.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LookupsCommandTest {
  @Test
  void joinedRingReportsItsFiguresAsJson() throws IOException {
    JsonNode json = lookups("--nodes 50 --fail 0.2 --lookups 300 --mode recursive --json").json();
    assertThat(json.toString())
        .contains("\"nodes\":50,\"dead\":10", "\"lookups\":300,\"wrong\":0,\"failed\":0");
    assertThat(json.get("mean_hops").asDouble()).isBetween(1.0, json.get("p99_hops").asDouble());
    assertThat(json.get("mean_timeouts").asDouble()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"chord", "kademlia", "pastry", "tapestry", "can"})
  void everyOverlayFindsEveryOwnerHoweverFewItsNodes(String overlay) throws IOException {
    for (int nodes : List.of(1, 2, 3, 30)) {
      for (String how : List.of("--mode recursive", "--start converged")) {
        String arguments = "--overlay %s --nodes %d %s --lookups 50 --json";
        assertThat(lookups(arguments.formatted(overlay, nodes, how)).out())
            .contains("\"overlay\":\"" + overlay + "\"", "\"wrong\":0,\"failed\":0");
      }
    }
    String withDeaths = "--nodes 30 --fail 0.2 --lookups 50 --json --overlay " + overlay;
    Run run = lookups(withDeaths);
    assertThat(run.json().get("mean_timeouts").asDouble()).isPositive();
    assertThat(lookups(withDeaths)).isEqualTo(run);
  }

  @Test
  void figureThatNoLookupMeasuredIsNotPrintedAsZero() {
    assertThat(lookups("--overlay can --nodes 200 --fail 0.99 --lookups 3 --start converged").out())
        .contains("failed    3", "hops      unknown", "latency   unknown");
    assertThat(lookups("--nodes 1 --lookups 3").out())
        .contains("latency   0 ms at the median")
        .doesNotContain("round trip");
    assertThat(lookups("--nodes 9 --lookups 9").out()).contains("times a direct round trip");
  }

  @Test
  void proximityChoosesTheNetworkWithDistances() {
    String pastry = "--overlay pastry --nodes 3 --lookups 1 --json";
    assertThat(lookups(pastry).out()).contains("\"network\":\"space\"");
    assertThat(lookups(pastry + " --no-proximity").out()).contains("\"network\":\"random\"");
  }

  @Test
  void computedTablesAreDeclared() {
    assertThat(lookups("--nodes 50 --lookups 10 --start converged").out())
        .contains("computed directly");
  }

  @Test
  void warmUpIsDeclared() {
    assertThat(lookups("--nodes 20 --lookups 10 --routing flexible").out())
        .contains("100 lookups from each node");
  }

  @Test
  void optionThatDoesNothingIsPointedOut() {
    assertThat(lookups("--nodes 9 --lookups 1 --table-size 9").err()).contains("has no effect");
  }

  @Test
  void comparisonDrawsEachRowAndGivesTheFlagsThatRepeatIt(@TempDir Path out) throws IOException {
    Run run = Run.of("compare", "--quick", "--nodes=50", "--lookups=200", "--json", "--out=" + out);

    JsonNode tables = run.json().get("tables");
    assertThat(tables.get("overlays").findValuesAsText("name"))
        .containsExactly("chord", "kademlia", "pastry", "tapestry", "can");
    assertThat(tables.get("overlays").findValuesAsText("wrong_or_failed")).containsOnly("0");
    assertThat(tables.get("resilience").get(0).elements())
        .toIterable()
        .allMatch(n -> n.asInt() == 0);
    JsonNode thirdDead = tables.get("resilience").get(3);
    assertThat(thirdDead.get("xor").asDouble())
        .isStrictlyBetween(thirdDead.get("hypercube").asDouble(), thirdDead.get("tree").asDouble());
    for (JsonNode setting : tables.get("churn")) {
      assertThat(setting.get("upkeep_bytes_per_second").asDouble())
          .isStrictlyBetween(0.0, setting.get("bytes_per_second").asDouble());
    }
    assertThat(out.resolve("churn-latency.png")).isNotEmptyFile();

    JsonNode rows = run.json().get("tables").get("routing");
    assertThat(rows.findValuesAsText("name")).contains("chord", "flexible, size 50");
    assertThat(rows.findValues("churn_upkeep_per_minute")).allMatch(n -> n.asDouble() > 0);
    assertThat(out.resolve("routing.csv")).content().contains("\n\"flexible, size 50\",");
    assertThat(out.resolve("routing.png")).isNotEmptyFile();

    JsonNode flags = run.json().get("tables").get("flags");
    assertThat(flags.findValuesAsText("name")).isEqualTo(rows.findValuesAsText("name"));
    String ring = "--nodes 50 --successors 4 --start converged --network space --json ";
    for (int row = 0; row < rows.size(); row++) {
      Run again = lookups(ring + "--lookups 1 " + flags.get(row).get("flags").asText());
      assertThat(again.json().get("mean_entries").asDouble())
          .isCloseTo(rows.get(row).get("mean_entries").asDouble(), within(1e-9));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "--seed 1, --nodes",
    "--nodes 0, --nodes",
    "--nodes 2000000000, heap",
    "--nodes 9 --lookups 0, --lookups",
    "--nodes 9 --fail 30, --fail",
    "--nodes 9 --fail NaN, --fail",
    "--nodes 9 --positions 999, --positions",
    "--nodes 9 --successors 0, --successors",
    "--nodes 9 --positions 0, --positions",
    "--nodes 9 --table-size 0, --table-size",
    "--nodes 9 --finger-candidates 33, --finger-candidates",
    "--nodes 9 --warm-up -1, --warm-up",
    "--nodes 9 --routing kademlia, --routing",
    "--nodes 9 --overlay koorde, --overlay",
    "--nodes 9 --alpha 2, --overlay kademlia",
    "--nodes 9 --overlay can --successors 4, --successors does not apply to can",
    "--nodes 9 --overlay kademlia --no-proximity, does not apply to kademlia",
    "--nodes 9 --overlay can --dimensions 1, --dimensions",
    "--nodes 9 --overlay can --upkeep-every 0, --upkeep-every",
    "--nodes 9 --overlay pastry --leaf-set 0, --leaf-set",
    "--nodes 9 --overlay tapestry --digit-bits 0, --digit-bits",
    "--nodes 2000000000 --overlay kademlia, heap"
  })
  void badUsageIsRefusedByName(String arguments, String name) {
    Run run = lookups(arguments);
    assertThat(run.exit()).isEqualTo(2);
    assertThat(run.err()).contains(name);
    assertThat(run.err().lines()).hasSizeLessThanOrEqualTo(2);
  }

  private static Run lookups(String arguments) {
    return Run.of(("lookups " + arguments).split(" "));
  }
}

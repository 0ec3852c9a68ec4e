package chord.sim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChaosCommandTest {
  /** Identity hashes and the order of {@code Set.of} differ from one JVM to the next. */
  @Test
  void seedsGiveTheSameTraceInAnotherJvm() throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process other =
        new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1", // It ends before the optimising compiler would pay.
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                ChordSim.class.getName(),
                "chaos",
                "--seeds",
                "1..5",
                "--json")
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    Run here = Run.of("chaos", "--seeds", "1..5", "--json");

    assertThat(here.json().get("operations").asInt()).isPositive();
    assertThat(other.getInputStream()).hasContent(here.out());
    assertThat(Run.of("chaos", "--seeds", "2..2", "--json").json().get("trace_hash"))
        .isNotEqualTo(here.json().get("trace_hash"));
  }

  @Test
  void violationExitsWithOneAndSaysHowToReplayIt() {
    Run run = Run.of("chaos", "--seeds", "1..5", "--break", "quorum");

    assertThat(run.exit()).isEqualTo(1);
    assertThat(run.out())
        .containsPattern("Replay: ./chord-sim chaos --seed \\d --break quorum --trace");
  }

  @Test
  void savedHistoryPassesCheck(@TempDir Path directory) {
    String file = directory.resolve("history.jsonl").toString();
    Run run = Run.of("chaos", "--seed", "1", "--history", file, "--trace");

    assertThat(run.err()).contains("FOUNDED", "faults stop");
    assertThat(Run.of("check", file).out()).startsWith("linearizable");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"--seeds 5..1", "--seeds 7", "--seed 1 --seeds 1..2", "--trace", "--break laws"})
  void badUsageIsRefused(String arguments) {
    Run run = Run.of(("chaos " + arguments).split(" "));

    assertThat(run.exit()).isEqualTo(2);
    assertThat(run.err().lines()).hasSizeBetween(1, 2);
  }
}

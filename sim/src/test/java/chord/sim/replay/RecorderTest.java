package chord.sim.replay;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import chord.sim.replay.Recording.Copies;
import chord.sim.replay.Recording.Held;
import chord.sim.replay.Recording.Hop;
import chord.sim.replay.Recording.Link;
import chord.sim.replay.Recording.Lookup;
import chord.sim.replay.Recording.Place;
import chord.sim.scenario.ScenarioFile;
import chord.sim.scenario.ScenarioRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("NullAway.Init") // JUnit fills the directory in.
class RecorderTest {
  private static final String RING =
      "nodes 8\npositions 1\nsuccessors 2\nlatency 10ms\nkeys 50\nrequests 0/s\nduration 6s\n";

  private static final ScenarioRun.Watcher SILENT =
      new ScenarioRun.Watcher() {
        @Override
        public void onPhase(String name, long steps) {}

        @Override
        public void onStep() {}
      };

  @TempDir Path directory;

  private Recording recordingOf(String actions, int mostFacts) throws IOException {
    Path file = Files.writeString(directory.resolve("test.scenario"), RING + actions);
    ScenarioRun run = ScenarioRun.prepare(ScenarioFile.read(file), SILENT);
    Recorder recorder = new Recorder(run.stage(), mostFacts);
    assertThat(run.finish(recorder).summary().keptPromises()).isTrue();
    return recorder.recording();
  }

  private static <T> List<T> at(long time, List<Held<T>> facts) {
    return facts.stream()
        .filter(held -> held.since() <= time && time < held.until())
        .map(Held::fact)
        .toList();
  }

  @Test
  void joinMakesOneSuccessorWrongForAFewMessagesAndBringsCopies() throws IOException {
    Recording recording = recordingOf("at 1s join 1", ReplayLimits.FACTS);
    int joiner = recording.nodes().indexOf("n8");

    Predicate<Link> wrongSuccessor = link -> link.kind() == 'S' && link.to() != link.should();
    List<Held<Link>> wrong =
        recording.pointers().stream().filter(held -> wrongSuccessor.test(held.fact())).toList();
    assertThat(wrong).hasSize(1);
    assertThat(recording.positions().get(wrong.get(0).fact().should()).node()).isEqualTo(joiner);
    assertThat(wrong.get(0).until() - wrong.get(0).since()).isBetween(20L, 150L);

    assertThat(recording.copies()).anyMatch(held -> held.fact().newcomers().contains(joiner));
    List<Copies> last = at(recording.end(), recording.copies());
    assertThat(last).allMatch(range -> range.holders().size() == 3 && range.newcomers().isEmpty());
    assertThat(last).anyMatch(range -> range.holders().contains(joiner));
    assertThat(last.stream().mapToInt(Copies::keys).sum()).isEqualTo(50);
  }

  @Test
  void lookupGoesFromHandToHandAtTheSpeedOfMessagesAndEndsAtTheOwner() throws IOException {
    Recording recording = recordingOf("", ReplayLimits.FACTS);

    assertThat(recording.lookups()).hasSize(2);
    for (Lookup lookup : recording.lookups()) {
      assertThat(lookup.hops()).hasSizeGreaterThan(1);
      int at = lookup.origin();
      long time = lookup.start();
      for (Hop hop : lookup.hops()) {
        assertThat(hop).isEqualTo(new Hop(time, at, hop.to(), true));
        at = hop.to();
        time += 10;
      }
      Place owner =
          Collections.min(
              recording.positions(),
              Comparator.comparing(place -> (place.point() - lookup.target() + 1) % 1));
      assertThat(at).isEqualTo(requireNonNull(lookup.owner()));
      assertThat(recording.positions().get(at)).isEqualTo(owner);
    }
  }

  @Test
  void fullRecordingEndsEarlyAndTheRunGoesOn() throws IOException {
    Recording recording = recordingOf("at 2s kill n3\nat 3s join 5", 100);

    assertThat(recording.endsEarly()).isTrue();
    assertThat(recording.end()).isBetween(2000L, 4000L);
    assertThat(at(recording.end(), recording.states())).hasSizeGreaterThanOrEqualTo(8);
    assertThat(recording.pointers()).allMatch(held -> held.since() <= recording.end());
  }
}

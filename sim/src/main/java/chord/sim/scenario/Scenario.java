package chord.sim.scenario;

import chord.core.Settings;
import chord.sim.world.Latency;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An experiment. Its clock starts once the ring has formed and its keys are stored.
 *
 * @param loss the chance that a message vanishes
 * @param cues in order of time
 * @param text the file that it was read from
 */
public record Scenario(
    long seed,
    int nodes,
    int replicas,
    Settings settings,
    Latency latency,
    double loss,
    @Nullable Churn churn,
    Load load,
    Duration duration,
    Duration sampleEvery,
    List<Cue> cues,
    String text) {
  /**
   * Nodes come and go: each lives for an exponentially distributed time, and is then replaced.
   *
   * @param crashes the share of lives that end in a crash; the others end in a leave
   */
  public record Churn(Duration meanLifetime, double crashes) {}

  /**
   * What clients do.
   *
   * @param keys the linearizable ones
   * @param apKeys the always-writable ones
   * @param apCopies on how many nodes a write of one must be held if its leader is out of reach
   * @param skew the exponent of Zipf's law for the keys' popularity; 0 makes them all alike
   * @param reads the share of requests that are gets; the others are puts
   */
  public record Load(
      int keys,
      int apKeys,
      int apCopies,
      double skew,
      double requestsPerSecond,
      double reads,
      double lookupsPerSecond,
      Duration timeout) {}

  /** An action, its time, and its author's words for it with their line in the file. */
  public record Cue(Duration time, Action action, String label, int line) {}

  /** The most nodes that there can be at once: the first ones, and all that actions add. */
  public double mostNodes() {
    double most = nodes;
    for (Cue cue : cues) {
      if (cue.action() instanceof Action.Join join) {
        most += join.amount().count() + (double) Math.round(join.amount().share() * most);
      }
    }
    return most;
  }

  /** How often churn is expected to replace each node. */
  public double turnover() {
    return churn == null ? 0 : Notation.seconds(duration) / Notation.seconds(churn.meanLifetime());
  }

  /**
   * How long a ring is given to settle: to detect failures, and run each periodic task a few times.
   */
  Duration patience() {
    Duration round =
        Collections.max(
            List.of(settings.stabilizeEvery(), settings.reportEvery(), settings.mergeEvery()));
    return settings
        .repairAfter()
        .plus(settings.probeTimeout().multipliedBy(60))
        .plus(round.multipliedBy(3));
  }

  /** The number of rows in its timeline. The last may cover less time than the others. */
  long samples() {
    return duration.minusNanos(1).dividedBy(sampleEvery) + 1;
  }
}

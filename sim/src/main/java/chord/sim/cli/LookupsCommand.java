package chord.sim.cli;

import chord.core.Settings;
import chord.core.ring.Lookup;
import chord.sim.routing.LookupStats;
import chord.sim.routing.RoutingRing;
import chord.sim.routing.Survey;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "lookups",
    description = "Builds a ring, looks up random keys, and checks each answer.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in.
final class LookupsCommand implements Runnable {
  enum Routing {
    CHORD
  }

  enum Start {
    JOINED(35_000, "built by joins and stabilization"),
    CONVERGED(2_000, "converged: tables computed directly, not built by joins");

    final long bytesPerPosition;
    final String meaning;

    Start(long bytesPerPosition, String meaning) {
      this.bytesPerPosition = bytesPerPosition;
      this.meaning = meaning;
    }
  }

  record Result(
      int nodes,
      int dead,
      String start,
      String mode,
      long seed,
      @JsonUnwrapped LookupStats stats) {}

  @Option(
      names = "--nodes",
      paramLabel = "N",
      required = true,
      showDefaultValue = Visibility.NEVER,
      description = "The size of the ring.")
  int nodes;

  @Option(names = "--positions", paramLabel = "N", description = "Positions for each node.")
  int positions = 1;

  @Option(names = "--successors", paramLabel = "N", description = "Nodes in a successor list.")
  int successors = 8;

  @Option(
      names = "--routing",
      paramLabel = "NAME",
      defaultValue = "chord",
      description = "Only chord.")
  Routing routing;

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      defaultValue = "iterative",
      description = "recursive or iterative.")
  Lookup.Mode mode;

  @Option(names = "--lookups", paramLabel = "N", description = "How many keys to look up.")
  int lookups = 10_000;

  @Option(
      names = "--fail",
      paramLabel = "FRACTION",
      description = "Freeze all tables, then kill this share of the nodes.")
  double fail;

  @Option(
      names = "--start",
      paramLabel = "HOW",
      defaultValue = "joined",
      description = "joined: build the ring by real joins. converged: compute its tables.")
  Start start;

  @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same run.")
  long seed = 1;

  @Mixin Output output;

  @Override
  public void run() {
    validate();
    RoutingRing ring = RoutingRing.asInThePaper(seed, positions, successors);
    try (Progress progress = new Progress("Nodes", nodes)) {
      switch (start) {
        case JOINED -> ring.growTo(nodes, progress::step);
        case CONVERGED -> ring.assumeConverged(nodes, progress::step);
      }
    }
    if (fail > 0) {
      ring.freezeAndFail(dead());
    }
    LookupStats stats;
    try (Progress progress = new Progress("Lookups", lookups)) {
      stats = new Survey(ring, mode, progress::step).run(lookups, Survey.BRISK);
    }
    output.print(new Result(nodes, dead(), word(start), word(mode), seed, stats), describe(stats));
  }

  private void validate() {
    require(nodes >= 1, "--nodes must be at least 1");
    require(lookups >= 1, "--lookups must be at least 1");
    require(
        positions >= 1 && positions <= Settings.MAX_POSITIONS,
        "--positions must be 1 to " + Settings.MAX_POSITIONS);
    require(
        successors >= 1 && successors <= Settings.MAX_SUCCESSORS,
        "--successors must be 1 to " + Settings.MAX_SUCCESSORS);
    require(
        fail >= 0 && dead() < nodes, "--fail must be a fraction, such as 0.3, that spares a node");
    long needed = start.bytesPerPosition * nodes * positions;
    long heap = Runtime.getRuntime().maxMemory();
    require(
        needed <= heap,
        "this ring needs about %d MiB of heap, and there are %d\n"
                .formatted(needed >> 20, heap >> 20)
            + (start == Start.JOINED ? "Try --start converged, " : "Try ")
            + "fewer nodes, or a larger -Xmx in JAVA_OPTS.");
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new BadInputException(problem);
    }
  }

  private int dead() {
    return (int) Math.round(Math.min(1, fail) * nodes);
  }

  private String describe(LookupStats stats) {
    return String.format(
        Locale.ROOT,
        """
        nodes     %,d, %s
        dead      %,d
        lookups   %,d, %s
        wrong     %,d
        failed    %,d
        hops      %.2f on average, %d at the 99th percentile
        timeouts  %.2f on average
        """,
        nodes,
        start.meaning,
        dead(),
        lookups,
        word(mode),
        stats.wrong(),
        stats.failed(),
        stats.meanHops(),
        stats.p99Hops(),
        stats.meanTimeouts());
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}

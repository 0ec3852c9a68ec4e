package chord.sim.cli;

import static chord.sim.cli.BadInputException.require;
import static chord.sim.cli.Output.word;

import chord.core.Routing;
import chord.core.Settings;
import chord.core.ring.state.LookupResult;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.routing.RoutingRing;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "lookups",
    description = "Builds a ring, looks up random keys, and checks each answer.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in.
final class LookupsCommand implements Runnable {
  enum Network {
    RANDOM,
    SPACE
  }

  private static final int MOST_WARM_UP = 1_000_000_000;

  enum Start {
    JOINED(35_000, "built by joins and stabilization"),
    CONVERGED(2_300, "converged: tables computed directly, not built by joins");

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
      String routing,
      String network,
      long seed,
      int warmUp,
      double meanEntries,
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
      description = "chord, bidirectional or flexible.")
  Routing routing;

  @Option(
      names = "--table-size",
      paramLabel = "N",
      description = "Entries of a flexible table, for each position.")
  int tableSize = Settings.DEFAULT_TABLE_SIZE;

  @Option(
      names = "--finger-candidates",
      paramLabel = "N",
      description = "Use the quickest to answer of N candidates for each finger.")
  int fingerCandidates = 1;

  @Option(
      names = "--warm-up",
      paramLabel = "N",
      showDefaultValue = Visibility.NEVER,
      description =
          "Lookups from each node before measuring. Default: enough for a flexible table.")
  @Nullable Integer warmUp;

  @Option(
      names = "--network",
      paramLabel = "KIND",
      showDefaultValue = Visibility.NEVER,
      description =
          "random: each delay is drawn anew. space: nodes lie in a cube, and delay is distance."
              + " Default: space with --finger-candidates, else random.")
  @Nullable Network network;

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      defaultValue = "iterative",
      description = "recursive or iterative.")
  LookupResult.Mode mode;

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
    Settings settings = settings();
    int warmUpEach = warmUp != null ? warmUp : RoutingRing.usualWarmUp(settings, nodes);
    validate(warmUpEach);
    settings.unusedOption().ifPresent(output::warn);
    RoutingRing ring =
        network() == Network.SPACE
            ? RoutingRing.inSpace(seed, settings)
            : RoutingRing.asInThePaper(seed, settings);
    double entries;
    LookupStats stats;
    try (Progress progress = Progress.of("Nodes", nodes)) {
      switch (start) {
        case JOINED -> ring.growTo(nodes, progress::onStep);
        case CONVERGED -> ring.assumeConverged(nodes, progress::onStep);
      }
      progress.onPhase("Warm-up", Math.max(1, warmUpEach * nodes));
      ring.warmUp(warmUpEach, progress::onStep);
      entries = ring.meanEntries();
      if (fail > 0) {
        ring.freezeAndFail(dead());
      }
      progress.onPhase("Lookups", lookups);
      stats =
          new LookupSample(
                  new chord.sim.routing.ChordOverlay(ring),
                  chord.sim.overlay.Overlay.Target.RANDOM_KEY,
                  mode,
                  progress::onStep)
              .run(lookups, LookupSample.BRISK);
    }
    Result result =
        new Result(
            nodes,
            dead(),
            word(start),
            word(mode),
            word(routing),
            word(network()),
            seed,
            warmUpEach,
            entries,
            stats);
    output.print(result, describe(result));
  }

  private Settings settings() {
    BadInputException.requireRange("--positions", positions, 1, Settings.MAX_POSITIONS);
    try {
      return RoutingRing.paperSettings(positions, successors)
          .routing(routing)
          .tableSize(tableSize)
          .fingerCandidates(fingerCandidates)
          .build();
    } catch (IllegalArgumentException e) {
      // Each of these messages starts with the name of its setting, which is that of its option.
      throw new BadInputException("--" + e.getMessage());
    }
  }

  private Network network() {
    return Objects.requireNonNullElse(
        network, fingerCandidates > 1 ? Network.SPACE : Network.RANDOM);
  }

  private void validate(int warmUpEach) {
    require(nodes >= 1, "--nodes must be at least 1");
    require(lookups >= 1, "--lookups must be at least 1");
    require(
        fail >= 0 && dead() < nodes, "--fail must be a fraction, such as 0.3, that spares a node");
    long needed = (start.bytesPerPosition + bytesOfRouting()) * nodes * positions;
    long heap = Runtime.getRuntime().maxMemory();
    require(
        needed <= heap,
        "this ring needs about %d MiB of heap, and there are %d\n"
                .formatted(needed >> 20, heap >> 20)
            + (start == Start.JOINED ? "Try --start converged, " : "Try ")
            + "fewer nodes, or a larger -Xmx in JAVA_OPTS.");
    require(
        warmUpEach >= 0 && (long) warmUpEach * nodes <= MOST_WARM_UP,
        "--warm-up must be 0 to " + MOST_WARM_UP / nodes + " for this many nodes");
  }

  /** What a position keeps beyond plain Chord's table, and its notes on the peers it calls. */
  private long bytesOfRouting() {
    int fingers = 32 - Integer.numberOfLeadingZeros(nodes);
    long perEntry = start == Start.JOINED ? 200 : 40;
    return switch (routing) {
      case CHORD -> perEntry * fingers * (fingerCandidates - 1);
      case BIDIRECTIONAL -> perEntry * fingers * (2 * fingerCandidates - 1);
      case FLEXIBLE -> 50_000 + 300L * Math.min(tableSize, nodes);
    };
  }

  private int dead() {
    return (int) Math.round(Math.min(1, fail) * nodes);
  }

  private String describe(Result result) {
    LookupStats stats = result.stats();
    return String.format(
        Locale.ROOT,
        """
        nodes     %,d, %s
        routing   %s, with %,.1f entries a node
        warm-up   %s
        dead      %,d
        lookups   %,d, %s
        wrong     %,d
        failed    %,d
        hops      %.2f on average, %d at the 99th percentile
        timeouts  %.2f on average
        latency   %,.0f ms at the median, %.2f times a direct round trip
        """,
        nodes,
        start.meaning,
        result.routing(),
        result.meanEntries(),
        result.warmUp() == 0
            ? "none"
            : String.format(Locale.ROOT, "%,d lookups from each node", result.warmUp()),
        dead(),
        lookups,
        word(mode),
        stats.wrong(),
        stats.failed(),
        stats.meanHops(),
        stats.p99Hops(),
        stats.meanTimeouts(),
        stats.medianMs(),
        stats.medianStretch());
  }
}

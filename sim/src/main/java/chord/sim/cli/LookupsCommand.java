package chord.sim.cli;

import static chord.sim.cli.BadInputException.require;
import static chord.sim.cli.Output.word;

import chord.core.ring.state.LookupResult;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.Overlay.Target;
import chord.sim.routing.RoutingRing;
import chord.sim.world.Latency;
import chord.sim.world.World;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "lookups",
    description = "Builds a ring or another overlay, looks up random keys, and checks each answer.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields in.
final class LookupsCommand implements Runnable {
  enum Network {
    RANDOM,
    SPACE;

    Latency latency(long seed) {
      return switch (this) {
        case RANDOM -> Latency.exponential(RoutingRing.MEAN_DELAY);
        case SPACE -> Latency.inCube(RoutingRing.MEAN_DELAY, seed);
      };
    }
  }

  private static final int MOST_WARM_UP = 1_000_000_000;
  private static final String UNKNOWN = "unknown, since no lookup named an owner";

  enum Start {
    JOINED("built by joins and stabilization"),
    CONVERGED("converged: tables computed directly, not built by joins");

    final String meaning;

    Start(String meaning) {
      this.meaning = meaning;
    }
  }

  record Result(
      int nodes,
      int dead,
      String start,
      String mode,
      String overlay,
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
      description = "How many nodes.")
  int nodes;

  @Option(
      names = "--overlay",
      paramLabel = "NAME",
      defaultValue = "chord",
      description = "chord, kademlia, pastry, tapestry or can.")
  OverlayKind kind;

  @Option(
      names = "--network",
      paramLabel = "KIND",
      showDefaultValue = Visibility.NEVER,
      description =
          "random: each delay is drawn anew. space: nodes lie in a cube, and delay is distance."
              + " Default: space with --finger-candidates or proximity, else random.")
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
      description = "joined: build it by real joins. converged: compute its tables.")
  Start start;

  @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same run.")
  long seed = 1;

  @Mixin ChordOptions chord;
  @Mixin OverlayOptions others;
  @Mixin Output output;
  @Spec CommandSpec command;

  @Override
  public void run() {
    kind.requireOwnOptions(command.commandLine().getParseResult());
    require(nodes >= 1, "--nodes must be at least 1");
    OverlaySetup setup = setup();
    validate(setup);
    Network delays =
        Objects.requireNonNullElse(network, setup.prefersNear() ? Network.SPACE : Network.RANDOM);
    Overlay overlay = setup.create().apply(new World(seed, delays.latency(seed)));
    double entries;
    LookupStats stats;
    try (Progress progress = Progress.of("Nodes", nodes)) {
      switch (start) {
        case JOINED -> overlay.growTo(nodes, progress::onStep);
        case CONVERGED -> overlay.assumeConverged(nodes, progress::onStep);
      }
      progress.onPhase("Warm-up", Math.max(1, setup.warmUp() * nodes));
      LookupSample.warmUp(overlay, setup.warmUp(), progress::onStep);
      entries = overlay.meanEntries();
      if (fail > 0) {
        overlay.freezeAndFail(dead());
      }
      progress.onPhase("Lookups", lookups);
      stats =
          new LookupSample(overlay, Target.RANDOM_KEY, mode, progress::onStep)
              .run(lookups, LookupSample.BRISK);
    }
    Result result =
        new Result(
            nodes,
            dead(),
            word(start),
            word(mode),
            word(kind),
            setup.routing(),
            word(delays),
            seed,
            setup.warmUp(),
            entries,
            stats);
    output.print(result, describe(result));
  }

  private OverlaySetup setup() {
    try {
      return switch (kind) {
        case CHORD -> chord.setup(nodes, start, output::warn);
        case KADEMLIA -> others.kademlia(nodes);
        case PASTRY -> others.pastry(nodes);
        case TAPESTRY -> others.tapestry(nodes);
        case CAN -> others.can();
      };
    } catch (IllegalArgumentException e) {
      // Each of these messages starts with the name of its setting, which is that of its option.
      throw new BadInputException("--" + e.getMessage());
    }
  }

  private void validate(OverlaySetup setup) {
    require(lookups >= 1, "--lookups must be at least 1");
    require(
        fail >= 0 && dead() < nodes, "--fail must be a fraction, such as 0.3, that spares a node");
    long needed = setup.bytesPerNode() * nodes;
    long heap = Runtime.getRuntime().maxMemory();
    require(
        needed <= heap,
        "these nodes need about %d MiB of heap, and there are %d\n"
                .formatted(needed >> 20, heap >> 20)
            + (start == Start.JOINED && kind == OverlayKind.CHORD
                ? "Try --start converged, "
                : "Try ")
            + "fewer nodes, or a larger -Xmx in JAVA_OPTS.");
    require(
        setup.warmUp() >= 0 && (long) setup.warmUp() * nodes <= MOST_WARM_UP,
        "--warm-up must be 0 to " + MOST_WARM_UP / nodes + " for this many nodes");
  }

  private int dead() {
    return (int) Math.round(Math.min(1, fail) * nodes);
  }

  private String describe(Result result) {
    LookupStats stats = result.stats();
    boolean anyAnswered = stats.failed() < stats.lookups();
    return String.format(
        Locale.ROOT,
        """
        nodes     %,d, %s
        routing   %s, with %,.1f entries a node
        network   %s
        warm-up   %s
        dead      %,d
        lookups   %,d, %s
        wrong     %,d
        failed    %,d
        hops      %s
        timeouts  %.2f on average
        latency   %s
        """,
        nodes,
        start.meaning,
        result.routing(),
        result.meanEntries(),
        result.network(),
        result.warmUp() == 0
            ? "none"
            : String.format(Locale.ROOT, "%,d lookups from each node", result.warmUp()),
        dead(),
        lookups,
        word(mode),
        stats.wrong(),
        stats.failed(),
        anyAnswered ? describeHops(stats) : UNKNOWN,
        stats.meanTimeouts(),
        anyAnswered ? describeLatency(stats) : UNKNOWN);
  }

  private static String describeHops(LookupStats stats) {
    return String.format(
        Locale.ROOT,
        "%.2f on average, %d at the 99th percentile",
        stats.meanHops(),
        stats.p99Hops());
  }

  /** There is no stretch if every lookup was answered by its own origin. */
  private static String describeLatency(LookupStats stats) {
    String median = String.format(Locale.ROOT, "%,.0f ms at the median", stats.medianMs());
    return stats.medianStretch() == 0
        ? median
        : String.format(
            Locale.ROOT, "%s, %.2f times a direct round trip", median, stats.medianStretch());
  }
}

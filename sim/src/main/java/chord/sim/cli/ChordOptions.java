package chord.sim.cli;

import static chord.sim.cli.Output.word;

import chord.core.Routing;
import chord.core.Settings;
import chord.sim.cli.LookupsCommand.Start;
import chord.sim.routing.ChordOverlay;
import chord.sim.routing.RoutingRing;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The options of {@code lookups} that are for Chord. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in.
final class ChordOptions {
  @Option(names = "--positions", paramLabel = "N", description = "Chord: positions for each node.")
  int positions = 1;

  @Option(
      names = "--successors",
      paramLabel = "N",
      description = "Chord: nodes in a successor list.")
  int successors = 8;

  @Option(
      names = "--routing",
      paramLabel = "NAME",
      defaultValue = "chord",
      description = "Chord: chord, bidirectional or flexible.")
  Routing routing;

  @Option(
      names = "--table-size",
      paramLabel = "N",
      description = "Chord: entries of a flexible table, for each position.")
  int tableSize = Settings.DEFAULT_TABLE_SIZE;

  @Option(
      names = "--finger-candidates",
      paramLabel = "N",
      description = "Chord: use the quickest to answer of N candidates for each finger.")
  int fingerCandidates = 1;

  @Option(
      names = "--warm-up",
      paramLabel = "N",
      showDefaultValue = Visibility.NEVER,
      description =
          "Chord: lookups from each node before measuring. Default: enough for a flexible table.")
  @Nullable Integer warmUp;

  OverlaySetup setup(int nodes, Start start, Consumer<String> warn) {
    BadInputException.requireRange("--positions", positions, 1, Settings.MAX_POSITIONS);
    Settings settings =
        RoutingRing.paperSettings(positions, successors)
            .routing(routing)
            .tableSize(tableSize)
            .fingerCandidates(fingerCandidates)
            .build();
    settings.unusedOption().ifPresent(warn);
    return new OverlaySetup(
        word(routing),
        warmUp != null ? warmUp : RoutingRing.usualWarmUp(settings, nodes),
        fingerCandidates > 1,
        positions * bytesPerPosition(nodes, start),
        world -> new ChordOverlay(new RoutingRing(world, settings)));
  }

  /** Plain Chord's, and then what a position keeps beyond that table, with its notes on peers. */
  private long bytesPerPosition(int nodes, Start start) {
    long plain = start == Start.JOINED ? 13_000 : 2_300;
    int fingers = 32 - Integer.numberOfLeadingZeros(nodes);
    long perEntry = start == Start.JOINED ? 80 : 40;
    return plain
        + switch (routing) {
          case CHORD -> perEntry * fingers * (fingerCandidates - 1);
          case BIDIRECTIONAL -> perEntry * fingers * (2 * fingerCandidates - 1);
          case FLEXIBLE -> 5_000 + 300L * Math.min(tableSize, nodes);
        };
  }
}

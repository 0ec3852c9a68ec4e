package chord.sim.cli;

import static chord.sim.cli.BadInputException.requireRange;
import static java.util.Objects.requireNonNullElse;

import chord.sim.overlay.OverlayNode;
import chord.sim.overlay.Protocol;
import chord.sim.overlay.ProtocolOverlay;
import chord.sim.overlay.can.Can;
import chord.sim.overlay.kademlia.Kademlia;
import chord.sim.overlay.pastry.Pastry;
import chord.sim.overlay.tapestry.Tapestry;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code lookups} that are the parameters of the other overlays' papers. */
final class OverlayOptions {
  private static final int LONGEST_PERIOD_SECONDS = 3600;
  private static final long BYTES_PER_NODE = 2000;

  @Option(names = "--bucket-size", paramLabel = "K", description = "Kademlia: nodes in a bucket.")
  int bucketSize = Kademlia.Parameters.DEFAULT.k();

  @Option(
      names = "--alpha",
      paramLabel = "N",
      description = "Kademlia: requests that an iterative lookup has open at once.")
  int alpha = Kademlia.Parameters.DEFAULT.alpha();

  @Option(
      names = "--digit-bits",
      paramLabel = "B",
      description = "Pastry and Tapestry: bits in a digit. 4 gives base 16.")
  int digitBits = Pastry.Parameters.DEFAULT.digitBits();

  @Option(names = "--leaf-set", paramLabel = "N", description = "Pastry: nodes in a leaf set.")
  int leafSet = Pastry.Parameters.DEFAULT.leafSet();

  @Option(
      names = "--neighbourhood-set",
      paramLabel = "N",
      description = "Pastry: nodes in a neighbourhood set.")
  int neighbourhoodSet = Pastry.Parameters.DEFAULT.neighbourhoodSet();

  @Option(
      names = "--slot-size",
      paramLabel = "N",
      description = "Tapestry: neighbours for each digit of a level, backups included.")
  int slotSize = Tapestry.Parameters.DEFAULT.slotSize();

  @Option(names = "--dimensions", paramLabel = "D", description = "CAN: dimensions of the torus.")
  int dimensions = Can.Parameters.DEFAULT.dimensions();

  @Option(
      names = "--even-splits",
      description = "CAN: a newcomer splits the largest zone around its point.")
  boolean evenSplits;

  @Option(
      names = "--proximity",
      negatable = true,
      description = "Prefer near nodes. Default: Pastry and Tapestry do, and CAN does not.")
  @Nullable Boolean proximity;

  @Option(
      names = "--upkeep-every",
      paramLabel = "SECONDS",
      description = "All but Chord: the period of upkeep. Default: 30, and 3600 for Kademlia.")
  @Nullable Integer upkeepEvery;

  OverlaySetup kademlia(int nodes) {
    Duration period = period(Kademlia.Parameters.DEFAULT.refreshEvery());
    Kademlia protocol = new Kademlia(new Kademlia.Parameters(bucketSize, alpha, period));
    return setup("kademlia", protocol, false, bits(nodes) * (150 + 15L * bucketSize));
  }

  OverlaySetup pastry(int nodes) {
    requireRange("--leaf-set", leafSet, 2, 64);
    Pastry.Parameters usual = Pastry.Parameters.DEFAULT;
    boolean near = requireNonNullElse(proximity, usual.proximity());
    Pastry.Parameters parameters =
        new Pastry.Parameters(
            digitBits, leafSet, neighbourhoodSet, near, period(usual.keepAliveEvery()));
    return setup("pastry", new Pastry(parameters), near, 90 * (slots(nodes) + neighbourhoodSet));
  }

  OverlaySetup tapestry(int nodes) {
    Tapestry.Parameters usual = Tapestry.Parameters.DEFAULT;
    boolean near = requireNonNullElse(proximity, usual.proximity());
    Tapestry.Parameters parameters =
        new Tapestry.Parameters(digitBits, slotSize, near, period(usual.heartbeatEvery()));
    return setup("tapestry", new Tapestry(parameters), near, slots(nodes) * (100 + 70L * slotSize));
  }

  OverlaySetup can() {
    Can.Parameters usual = Can.Parameters.DEFAULT;
    boolean near = requireNonNullElse(proximity, usual.proximity());
    Can.Parameters parameters =
        new Can.Parameters(
            dimensions, evenSplits, near, usual.detours(), period(usual.updateEvery()));
    return setup("can", new Can(parameters), near, 200L * dimensions);
  }

  private static <N extends OverlayNode<N>> OverlaySetup setup(
      String name, Protocol<N> protocol, boolean near, long tableBytes) {
    return new OverlaySetup(
        name,
        0,
        near,
        BYTES_PER_NODE + tableBytes,
        world -> new ProtocolOverlay<>(world, protocol));
  }

  private Duration period(Duration usual) {
    if (upkeepEvery == null) {
      return usual;
    }
    requireRange("--upkeep-every", upkeepEvery, 1, LONGEST_PERIOD_SECONDS);
    return Duration.ofSeconds(upkeepEvery);
  }

  /** About how many slots a table of digits has. */
  private long slots(int nodes) {
    return (bits(nodes) / digitBits + 1L) << digitBits;
  }

  private static int bits(int nodes) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(nodes);
  }
}

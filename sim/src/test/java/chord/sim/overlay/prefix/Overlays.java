package chord.sim.overlay.prefix;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.OverlayNode;
import chord.sim.overlay.Protocol;
import chord.sim.overlay.ProtocolOverlay;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;

/** Small overlays for tests. */
public final class Overlays {
  private static final Duration DELAY = Duration.ofMillis(50);

  private Overlays() {}

  /** On a network whose messages overtake one another. */
  public static <N extends OverlayNode<N>> ProtocolOverlay<N> joined(
      Protocol<N> protocol, int size) {
    return grow(new ProtocolOverlay<>(new World(1, Latency.exponential(DELAY)), protocol), size);
  }

  public static <N extends OverlayNode<N>> ProtocolOverlay<N> inSpace(
      Protocol<N> protocol, int size) {
    return grow(new ProtocolOverlay<>(new World(1, Latency.inCube(DELAY, 1)), protocol), size);
  }

  public static <N extends OverlayNode<N>> ProtocolOverlay<N> computed(
      Protocol<N> protocol, int size) {
    ProtocolOverlay<N> overlay =
        new ProtocolOverlay<>(new World(1, Latency.inCube(DELAY, 1)), protocol);
    overlay.assumeConverged(size, () -> {});
    return overlay;
  }

  public static LookupStats sample(Overlay overlay) {
    return LookupSample.of(overlay, Mode.RECURSIVE, 1000);
  }

  public static void crash(Overlay overlay, int count) {
    for (int dead = 0; dead < count; dead++) {
      overlay.crash();
    }
  }

  public static void assertFindsEveryOwner(Overlay overlay) {
    for (Mode mode : Mode.values()) {
      LookupStats stats = LookupSample.of(overlay, mode, 300);
      assertThat(stats.wrong()).as("wrong, %s", mode).isZero();
      assertThat(stats.failed()).as("failed, %s", mode).isZero();
    }
  }

  private static <N extends OverlayNode<N>> ProtocolOverlay<N> grow(
      ProtocolOverlay<N> overlay, int size) {
    overlay.growTo(size, () -> {});
    return overlay;
  }
}

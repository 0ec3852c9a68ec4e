package chord.sim.compare;

import chord.sim.routing.RoutingRing;
import chord.sim.world.Latency;
import chord.sim.world.World;

/**
 * How large a comparison is.
 *
 * @param nodes the size of overlays whose nodes join and keep up their tables by messages
 * @param lookups how many make one figure
 */
public record Scope(int nodes, int lookups, boolean quick, long seed) {
  private static final int LARGEST = 1 << 16;

  /** The size of the largest overlay with computed tables: a power of two. */
  int computedNodes() {
    return Math.min(LARGEST, Integer.highestOneBit(2 * nodes - 1) * (quick ? 16 : 64));
  }

  /** Its nodes lie in a cube. Each overlay gets the same places. */
  World newWorld() {
    return new World(seed, Latency.inCube(RoutingRing.MEAN_DELAY, seed));
  }
}

package chord.sim.cli;

import chord.sim.overlay.Overlay;
import chord.sim.world.World;
import java.util.function.Function;

/**
 * An overlay as the options of {@code lookups} describe it.
 *
 * @param routing the name of its routing table
 * @param warmUp lookups from each node before the measured ones
 * @param prefersNear whether it chooses nodes by their delay, which needs a network with distances
 * @param bytesPerNode about how much heap it needs
 */
record OverlaySetup(
    String routing,
    int warmUp,
    boolean prefersNear,
    long bytesPerNode,
    Function<World, Overlay> create) {}

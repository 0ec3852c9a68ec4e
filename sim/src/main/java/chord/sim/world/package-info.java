/**
 * The clock, network and disks behind a node's ports, simulated on one thread.
 *
 * <p>A run is a function of its seed alone: nothing here reads a real clock or iterates over a hash
 * table. {@link chord.sim.world.World} is the way in.
 */
@NullMarked
package chord.sim.world;

import org.jspecify.annotations.NullMarked;

/**
 * Rings of nodes that only route: the core's Chord, without a store. They are light enough to run
 * by the million. {@link chord.sim.routing.RoutingRing} is the way in.
 */
@NullMarked
package chord.sim.routing;

import org.jspecify.annotations.NullMarked;

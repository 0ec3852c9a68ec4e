/** Clients that watch the other workloads' keys, items and partitions, and what they must see. */
@NullMarked
package chord.sim.chaos.watch;

import org.jspecify.annotations.NullMarked;

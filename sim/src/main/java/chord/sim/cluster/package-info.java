/** Whole nodes, with stores and replication, on the simulated world. */
@NullMarked
package chord.sim.cluster;

import org.jspecify.annotations.NullMarked;

/**
 * CAN, from Ratnasamy et al., "A Scalable Content-Addressable Network", SIGCOMM 2001. Nodes share
 * out a torus in zones, and each knows only those whose zones abut its own.
 */
@NullMarked
package chord.sim.overlay.can;

import org.jspecify.annotations.NullMarked;

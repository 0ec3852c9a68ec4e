/** What the overlays that route by the prefixes of ids share: Kademlia, Pastry and Tapestry. */
@NullMarked
package chord.sim.overlay.prefix;

import org.jspecify.annotations.NullMarked;

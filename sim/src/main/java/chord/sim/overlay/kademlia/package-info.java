/** Kademlia (Maymounkov and Mazières, IPTPS 2002): k-buckets and lookups by the XOR metric. */
@NullMarked
package chord.sim.overlay.kademlia;

import org.jspecify.annotations.NullMarked;

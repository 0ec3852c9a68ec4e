/** Reads what comes from the network, for all protocols, without trusting it. */
@NullMarked
package chord.adapter.wire;

import org.jspecify.annotations.NullMarked;

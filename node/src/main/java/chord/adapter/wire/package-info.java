/** Reads protobuf from the network, for both clients and peers, without trusting it. */
@NullMarked
package chord.adapter.wire;

import org.jspecify.annotations.NullMarked;

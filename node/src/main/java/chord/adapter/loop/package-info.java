/** The one thread of a real node: the core's scheduler, and gRPC's I/O thread. */
@NullMarked
package chord.adapter.loop;

import org.jspecify.annotations.NullMarked;

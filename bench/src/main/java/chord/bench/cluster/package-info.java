/** How each store's servers are started, and its own client is called. */
@NullMarked
package chord.bench.cluster;

import org.jspecify.annotations.NullMarked;

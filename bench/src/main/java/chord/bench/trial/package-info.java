/** The workloads, which drive a cluster and record its figures. */
@NullMarked
package chord.bench.trial;

import org.jspecify.annotations.NullMarked;

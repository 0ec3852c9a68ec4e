/** chord's binding for the Yahoo! Cloud Serving Benchmark, as {@code docs/ycsb.md} describes. */
@NullMarked
package chord.ycsb;

import org.jspecify.annotations.NullMarked;

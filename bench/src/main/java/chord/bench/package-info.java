/**
 * Measures chord beside other stores: three nodes of each on loopback, driven through their own
 * Java clients by the same load generator. {@code docs/benchmark.md} gives the method.
 */
@NullMarked
package chord.bench;

import org.jspecify.annotations.NullMarked;

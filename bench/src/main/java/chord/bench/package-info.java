/**
 * Measures chord beside etcd and Hazelcast: three nodes of each on loopback, driven through their
 * own Java clients by the same load generator. {@code docs/performance.md} gives the method.
 */
@NullMarked
package chord.bench;

import org.jspecify.annotations.NullMarked;

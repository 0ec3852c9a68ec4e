/** Measures chord's own choices against each other: routing tables, and ways to take positions. */
@NullMarked
package chord.sim.compare;

import org.jspecify.annotations.NullMarked;

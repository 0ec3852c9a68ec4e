/**
 * The studies of {@code chord-sim compare}: five overlays side by side, by the methods of the
 * papers that compared them, and then Chord's own routing tables.
 */
@NullMarked
package chord.sim.compare;

import org.jspecify.annotations.NullMarked;

/**
 * What clients asked and were told, and whether one copy of the data could have told them that.
 * {@link chord.sim.history.Linearizability} is the way in.
 */
@NullMarked
package chord.sim.history;

import org.jspecify.annotations.NullMarked;

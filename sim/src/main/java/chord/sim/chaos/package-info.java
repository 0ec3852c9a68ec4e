/**
 * Tries to break the store. A seed draws a ring and a mix of faults; clients work through the
 * faults; then the faults stop, the ring must heal, and the whole history must be linearizable.
 */
@NullMarked
package chord.sim.chaos;

import org.jspecify.annotations.NullMarked;

/**
 * The checker of transactions, after Elle (Kingsbury and Alvaro, 2020). Every key holds a list of
 * elements that are each written once, so a read tells which writes came before it, and in which
 * order. {@link chord.sim.serializability.StrictSerializability} is the way in.
 */
@NullMarked
package chord.sim.serializability;

import org.jspecify.annotations.NullMarked;

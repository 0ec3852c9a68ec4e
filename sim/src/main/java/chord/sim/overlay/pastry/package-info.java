/** Pastry (Rowstron and Druschel, Middleware 2001): prefix routing that ends in a leaf set. */
@NullMarked
package chord.sim.overlay.pastry;

import org.jspecify.annotations.NullMarked;

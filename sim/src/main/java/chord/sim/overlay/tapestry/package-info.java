/** Tapestry (Hildrum, Kubiatowicz, Rao and Zhao, SPAA 2002): prefix routing to a surrogate root. */
@NullMarked
package chord.sim.overlay.tapestry;

import org.jspecify.annotations.NullMarked;

/**
 * The experiments of the Chord paper (Stoica et al., IEEE/ACM Transactions on Networking, 2003,
 * section V), one class each, with the published figures to compare with.
 */
@NullMarked
package chord.sim.paper;

import org.jspecify.annotations.NullMarked;

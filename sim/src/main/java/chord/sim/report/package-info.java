/** Results as people read them: tables of numbers, plots of those tables, and a page of both. */
@NullMarked
package chord.sim.report;

import org.jspecify.annotations.NullMarked;

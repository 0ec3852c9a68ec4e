/** What is measured, and the figures as tables and charts. */
@NullMarked
package chord.bench.report;

import org.jspecify.annotations.NullMarked;

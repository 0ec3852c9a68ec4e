/** The {@code chord-sim} command: one class for each subcommand. */
@NullMarked
package chord.sim.cli;

import org.jspecify.annotations.NullMarked;

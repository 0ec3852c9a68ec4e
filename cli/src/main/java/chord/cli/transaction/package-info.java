/** The command that runs a transaction, and the JSON Lines that it reads and prints. */
@NullMarked
package chord.cli.transaction;

import org.jspecify.annotations.NullMarked;

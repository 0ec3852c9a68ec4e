/** Running a command under a lock, and ending it before the lock can pass to another. */
@NullMarked
package chord.cli.lock;

import org.jspecify.annotations.NullMarked;

/** The store of a node that keeps nothing on disk. */
@NullMarked
package chord.adapter.memory;

import org.jspecify.annotations.NullMarked;

/**
 * Serves memcached's text and binary protocols over the plain keys. All of it lives on the node's
 * loop.
 *
 * <p>A {@code RequestReader} cuts a client's bytes into lines or frames, and blocks of data. {@code
 * ClassicCommands}, {@code MetaCommands} and {@code BinaryCommands} turn each into a command of the
 * core and the way to word its outcome. A {@code Pipeline} runs those side by side and answers in
 * order, within a {@code Budget} of memory. Lines, keys and the heads of replies are held as ISO
 * 8859-1 strings, in which each character is one byte.
 */
@NullMarked
package chord.adapter.memcached;

import org.jspecify.annotations.NullMarked;

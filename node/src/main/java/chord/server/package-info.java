/**
 * Wires the core to real sockets and a real disk. {@link chord.server.ChordServer} runs one node in
 * this process.
 */
@NullMarked
package chord.server;

import org.jspecify.annotations.NullMarked;

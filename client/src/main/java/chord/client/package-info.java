/**
 * The Java client. Start at {@link chord.client.ChordClient}.
 *
 * <p>Requests and responses are the messages of {@code chord.proto.v1}. What this package adds is
 * failover between peers that never runs a write twice, and {@link chord.client.Outcome}.
 */
@NullMarked
package chord.client;

import org.jspecify.annotations.NullMarked;

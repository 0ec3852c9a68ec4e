package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.Window;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A store that some node has set aside, whose records a rescue takes in.
 *
 * @param former the node that the store belonged to
 * @param scan reads a page of it, and hands over a {@link Scanned} or a failure
 */
public record SetAsideCopy(Peer former, BiConsumer<Window, Consumer<Message>> scan) {}

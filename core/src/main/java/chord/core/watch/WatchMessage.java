package chord.core.watch;

import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Request;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.rpc.RpcMessage.Ack;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The calls of a feed, from a node with watches to a leader. A feed has at most one of each kind
 * open, and ends at the first that fails. So nothing in it is lost, repeated or reordered.
 */
public sealed interface WatchMessage extends Message {
  @Override
  default boolean isAtMostOnce() {
    return this instanceof Request<?>;
  }

  /** Carries orders. The first of a feed opens it, in place of any other from the same node. */
  record Orders(long feed, boolean first, List<Order> orders)
      implements WatchMessage, Request<Ack> {}

  /** Asks for updates. The leader holds it until there are some, or for at most this long. */
  record Poll(long feed, int waitMillis) implements WatchMessage, Request<Updates> {}

  /** The next updates. With none, it is a heartbeat. */
  record Updates(List<Update> updates) implements WatchMessage {}

  /** The leader has restarted, or has given the feed up. */
  record NoFeed() implements WatchMessage {}

  /** What a node asks of a leader. It numbers its own subscriptions and reads. */
  sealed interface Order {}

  /** Asks for the topic's changes from now on. */
  record Subscribe(long subscription, Topic topic) implements Order {}

  /** Ends a subscription. */
  record Unsubscribe(long subscription) implements Order {}

  /**
   * Reads the topic from a key on, and gets exactly one {@link ReadResult}.
   *
   * @param limit the most bytes that the read may fetch
   */
  record Read(long subscription, long read, Key from, int limit) implements Order {}

  /** What a leader tells a node. */
  sealed interface Update {}

  /** A quorum has this record. It may be one that was announced before, under another stamp. */
  record Changed(long subscription, KeyRecord record) implements Update {}

  /** The subscription has ended, or never began. The leader is another to try, if one is known. */
  record Lost(long subscription, @Nullable Peer leader, String reason) implements Update {}

  /** The subscription has ended, because its table is being dropped. */
  record Dropped(long subscription) implements Update {}

  /** The answer to a {@link Read}. */
  sealed interface ReadResult extends Update {
    long read();
  }

  /**
   * The records from the read's key up to {@code next}, or if that is null up to the topic's end.
   * None is older than an earlier update of the feed, nor newer than a later one.
   */
  record Page(long read, List<KeyRecord> records, @Nullable Key next) implements ReadResult {}

  /** The page would have this many bytes, which is over the read's limit. */
  record Oversized(long read, int bytes) implements ReadResult {}

  /** The read failed, and may be tried again. */
  record Unread(long read, String reason) implements ReadResult {}
}

package chord.core.rpc;

import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.OneWay;
import chord.core.port.Request;
import java.util.List;

/** The messages that the {@link Inbox} handles by itself. */
public sealed interface RpcMessage extends Message {
  @Override
  default boolean isUrgent() {
    return true;
  }

  /** Asks whoever is at an address for its id and its ring. */
  record Hello() implements RpcMessage, Request<Welcome> {}

  /** Answers a hello, and tells what recoveries have decided. */
  record Welcome(Peer peer, RingConfig ringConfig, RecoveryState recoveries)
      implements RpcMessage {}

  /**
   * Answers a hello to a node that has no ring yet.
   *
   * @param seeds its seeds, sorted
   */
  record Unfounded(Peer peer, List<String> seeds) implements RpcMessage {}

  /** Refuses a request from a node whose restart is not yet verified. Asking again soon will do. */
  record Unverified() implements RpcMessage {}

  /** Asks for a sign of life. */
  record Ping() implements RpcMessage, Request<Ack> {
    @Override
    public boolean isInPassing() {
      return true;
    }
  }

  /** The sender has not heard from this peer for a while. The receiver should ping it too. */
  record Quiet(Peer peer) implements RpcMessage, OneWay {}

  /** Answers a ping, or any request whose answer has nothing more to say. */
  record Ack() implements RpcMessage {}

  /** The sender's process is about to end, and counts as silent from now on. */
  record Closing() implements RpcMessage, Request<Ack> {}

  /** Asks what recoveries have decided. */
  record AskRecoveries() implements RpcMessage, Request<Recovered> {}

  /** All that the sender knows of recoveries. */
  record Recovered(RecoveryState state) implements RpcMessage {
    /** The sender may be a clone, whose answer must not count as a sign of the original's life. */
    @Override
    public boolean isHandshake() {
      return true;
    }
  }

  /**
   * Stands in for every reply and request to a node that was declared lost, and for every reply
   * from one that knows it. The receiver adds the state to its own.
   */
  record Banned(RecoveryState state) implements RpcMessage {}

  /**
   * Refuses a request that names another node or another ring, or that the node cannot serve yet.
   */
  record Stranger() implements RpcMessage {}
}

package chord.sim.overlay.prefix;

import chord.sim.overlay.Endpoint;
import chord.sim.overlay.OverlayNode;
import chord.sim.overlay.Traffic.Purpose;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A node whose requests ask for lists of nodes, and which drops a peer that does not answer. */
public abstract class PrefixNode<N extends PrefixNode<N>> extends OverlayNode<N> {
  protected PrefixNode(Endpoint endpoint) {
    super(endpoint);
  }

  /**
   * Sends a request that names this many nodes or keys.
   *
   * @param answer runs at the peer
   * @param onTimeout runs after {@link #onSilent}
   */
  public final void ask(
      N peer,
      Purpose purpose,
      int ids,
      Supplier<List<N>> answer,
      Consumer<List<N>> onReply,
      Runnable onTimeout) {
    endpoint.call(
        peer.endpoint,
        purpose,
        ids,
        answer,
        List::size,
        onReply,
        () -> {
          giveUpOn(peer);
          onTimeout.run();
        });
  }

  /** Sends a request of upkeep, and then goes on whether or not it was answered. */
  public final void askThen(
      N peer, int ids, Supplier<List<N>> answer, Consumer<List<N>> onReply, Runnable then) {
    ask(peer, Purpose.UPKEEP, ids, answer, onReply.andThen(reply -> then.run()), then);
  }

  public final void ping(N peer, Runnable onReply, Runnable onTimeout) {
    ask(peer, Purpose.UPKEEP, 0, List::of, reply -> onReply.run(), onTimeout);
  }

  /** Sends a message of upkeep, whose only answer is an acknowledgement. */
  public final void tell(N peer, int ids, Runnable onArrival) {
    endpoint.sendAcked(peer.endpoint, Purpose.UPKEEP, ids, onArrival, () -> giveUpOn(peer));
  }

  /** The peer has not answered. */
  public final void giveUpOn(N peer) {
    if (!endpoint.isFrozen()) {
      onSilent(peer);
    }
  }

  /** The round trip to a peer, or without proximity a random number that is fixed for the pair. */
  protected final long distanceTo(N peer, boolean proximity) {
    return proximity ? endpoint.distanceTo(peer.endpoint) : ((id | 1) * peer.id) >>> 1;
  }
}

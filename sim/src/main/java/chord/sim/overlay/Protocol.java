package chord.sim.overlay;

import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One kind of overlay with its parameters, as only the simulator sees it: it makes the nodes, and
 * knows who truly owns each key. An instance serves one {@link ProtocolOverlay}.
 *
 * <p>Keys and node ids are 64 random bits, which each protocol reads in its own way.
 */
public interface Protocol<N extends OverlayNode<N>> {
  /** Makes a node that has not joined yet. */
  N newNode(Endpoint endpoint);

  /** The node has joined. */
  void add(N node);

  /** The node has died. */
  void remove(N node);

  /** The true owner, found without reading any routing table. Null while the key has none. */
  @Nullable N owner(long key);

  /** Gives each node, all of which have been added, the tables that upkeep should lead it to. */
  void computeTables(List<N> nodes, RandomGenerator random, Runnable onNode);

  /** Whether upkeep has made good what overlapping joins left wrong in this node's tables. */
  boolean isSettled(N node);
}

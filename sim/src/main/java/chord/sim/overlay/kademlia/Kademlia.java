package chord.sim.overlay.kademlia;

import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Protocol;
import chord.sim.overlay.prefix.Digits;
import chord.sim.overlay.prefix.Limits;
import chord.sim.overlay.prefix.LiveNodes;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Kademlia, in which a key belongs to the node whose id gives the least XOR with it. */
public final class Kademlia implements Protocol<KademliaNode> {
  /**
   * The paper's parameters.
   *
   * @param k the contacts in a bucket
   * @param alpha the requests that a lookup has open at once
   * @param refreshEvery a bucket that no lookup has used for this long is refreshed
   */
  public record Parameters(int k, int alpha, Duration refreshEvery) {
    public static final Parameters DEFAULT = new Parameters(20, 3, Duration.ofHours(1));

    private static final int LEAST_WIDTH = 8;

    public Parameters {
      Limits.requireRange("bucket-size", k, 1, 64);
      Limits.requireRange("alpha", alpha, 1, 64);
    }

    /**
     * How many nodes a reply names, and a join or refresh seeks. The paper uses k for this too, but
     * with a tiny k a newcomer would not meet the nodes that have an empty bucket for it.
     */
    int width() {
      return Math.max(k, LEAST_WIDTH);
    }
  }

  private final Parameters parameters;
  private final LiveNodes<KademliaNode> live = new LiveNodes<>();

  public Kademlia(Parameters parameters) {
    this.parameters = parameters;
  }

  @Override
  public KademliaNode newNode(Endpoint endpoint) {
    return new KademliaNode(endpoint, parameters);
  }

  @Override
  public void add(KademliaNode node) {
    live.add(node);
  }

  @Override
  public void remove(KademliaNode node) {
    live.remove(node);
  }

  /**
   * The least XOR agrees with the key on each bit in turn, wherever some node is left that does.
   */
  @Override
  public @Nullable KademliaNode owner(long key) {
    return live.root(key, Digits.BINARY);
  }

  @Override
  public void computeTables(List<KademliaNode> nodes, RandomGenerator random, Runnable onNode) {
    for (KademliaNode node : nodes) {
      for (List<KademliaNode> range : live.candidatesBySlot(node, Digits.BINARY)) {
        LiveNodes.sample(range, parameters.k(), random).forEach(node.table::update);
      }
      onNode.run();
    }
  }

  /** The paper's invariant: a bucket has a live contact if any node lies in its range. */
  @Override
  public boolean isSettled(KademliaNode node) {
    return !node.isJoining()
        && live.candidatesBySlot(node, Digits.BINARY).stream()
            .map(range -> node.table.bucketOf(range.get(0).id))
            .allMatch(bucket -> bucket.contacts().stream().anyMatch(live::contains));
  }
}

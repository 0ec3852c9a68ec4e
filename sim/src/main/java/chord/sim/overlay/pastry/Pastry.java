package chord.sim.overlay.pastry;

import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Protocol;
import chord.sim.overlay.prefix.Digits;
import chord.sim.overlay.prefix.Limits;
import chord.sim.overlay.prefix.LiveNodes;
import chord.sim.overlay.prefix.PrefixTable;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Pastry, in which a key belongs to the node whose id is numerically closest, round the ring. */
public final class Pastry implements Protocol<PastryNode> {
  /**
   * The paper's parameters.
   *
   * @param digitBits the paper's b
   * @param leafSet |L|, half of them on each side. With none, only a node's own id is sure to be
   *     routed to its owner, and only by computed tables
   * @param neighbourhoodSet |M|
   * @param proximity whether an entry is the nearest candidate, or a random one
   * @param keepAliveEvery how often a node checks its leaves
   */
  public record Parameters(
      int digitBits,
      int leafSet,
      int neighbourhoodSet,
      boolean proximity,
      Duration keepAliveEvery) {
    /** The paper names no period, so this has that of the Chord paper's stabilization. */
    public static final Parameters DEFAULT =
        new Parameters(4, 16, 32, true, Duration.ofSeconds(30));

    public Parameters {
      Limits.requireDigitBits(digitBits);
      Limits.requireRange("leaf-set", leafSet, 0, 64);
      Limits.requireRange("neighbourhood-set", neighbourhoodSet, 0, 64);
      if (leafSet % 2 != 0) {
        throw new IllegalArgumentException("leaf-set must be even, since it has two sides");
      }
    }
  }

  private final Parameters parameters;
  private final Digits digits;
  private final LiveNodes<PastryNode> live = new LiveNodes<>();

  public Pastry(Parameters parameters) {
    this.parameters = parameters;
    this.digits = new Digits(parameters.digitBits());
  }

  @Override
  public PastryNode newNode(Endpoint endpoint) {
    return new PastryNode(endpoint, parameters, digits);
  }

  @Override
  public void add(PastryNode node) {
    live.add(node);
  }

  @Override
  public void remove(PastryNode node) {
    live.remove(node);
  }

  @Override
  public @Nullable PastryNode owner(long key) {
    if (live.size() == 0) {
      return null;
    }
    PastryNode after = live.from(key, 0);
    PastryNode before = live.from(key, -1);
    return Long.compareUnsigned(after.id - key, key - before.id) <= 0 ? after : before;
  }

  @Override
  public void computeTables(List<PastryNode> nodes, RandomGenerator random, Runnable onNode) {
    for (PastryNode node : nodes) {
      trueLeaves(node).forEach(node.leafSet::offer);
      for (List<PastryNode> fitting : live.candidatesBySlot(node, digits)) {
        for (PastryNode peer : LiveNodes.sample(fitting, PrefixTable.SAMPLED, random)) {
          long distance = node.distanceTo(peer);
          node.routingTable.offer(peer, distance);
          node.neighbourhoodSet.offer(peer, distance);
        }
      }
      onNode.run();
    }
  }

  /** Right leaf sets are all that right answers need. The routing table only shortens routes. */
  @Override
  public boolean isSettled(PastryNode node) {
    return new HashSet<>(node.leafSet.members()).equals(trueLeaves(node));
  }

  private Set<PastryNode> trueLeaves(PastryNode node) {
    Set<PastryNode> leaves = new LinkedHashSet<>();
    for (int steps = 1; steps <= parameters.leafSet() / 2; steps++) {
      leaves.add(live.from(node.id, steps));
      leaves.add(live.from(node.id, -steps));
    }
    leaves.remove(node);
    return leaves;
  }
}

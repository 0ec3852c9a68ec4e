package chord.sim.overlay.tapestry;

import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Protocol;
import chord.sim.overlay.prefix.Digits;
import chord.sim.overlay.prefix.Limits;
import chord.sim.overlay.prefix.LiveNodes;
import chord.sim.overlay.prefix.PrefixTable;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Tapestry, in which a key belongs to its root: the node that is left by matching one digit after
 * another, taking the next higher digit wherever no node has the key's.
 */
public final class Tapestry implements Protocol<TapestryNode> {
  /**
   * The paper's parameters.
   *
   * @param digitBits the bits of an id that one level resolves
   * @param slotSize the neighbours in a slot: a primary one, and its backups
   * @param proximity whether they are the nearest candidates, or random ones
   * @param heartbeatEvery how often a node checks its primary neighbours
   */
  public record Parameters(
      int digitBits, int slotSize, boolean proximity, Duration heartbeatEvery) {
    /** The period is that of the Chord paper's stabilization. */
    public static final Parameters DEFAULT = new Parameters(4, 3, true, Duration.ofSeconds(30));

    public Parameters {
      Limits.requireDigitBits(digitBits);
      Limits.requireRange("slot-size", slotSize, 1, PrefixTable.SAMPLED);
    }
  }

  private final Parameters parameters;
  private final Digits digits;
  private final LiveNodes<TapestryNode> live = new LiveNodes<>();

  public Tapestry(Parameters parameters) {
    this.parameters = parameters;
    this.digits = new Digits(parameters.digitBits());
  }

  @Override
  public TapestryNode newNode(Endpoint endpoint) {
    return new TapestryNode(endpoint, parameters, digits);
  }

  @Override
  public void add(TapestryNode node) {
    live.add(node);
  }

  @Override
  public void remove(TapestryNode node) {
    live.remove(node);
  }

  @Override
  public @Nullable TapestryNode owner(long key) {
    return live.root(key, digits);
  }

  @Override
  public void computeTables(List<TapestryNode> nodes, RandomGenerator random, Runnable onNode) {
    for (TapestryNode node : nodes) {
      for (List<TapestryNode> fitting : live.candidatesBySlot(node, digits)) {
        for (TapestryNode peer : LiveNodes.sample(fitting, PrefixTable.SAMPLED, random)) {
          node.table.offer(peer, node.distanceTo(peer));
        }
      }
      onNode.run();
    }
  }

  /** The paper's consistency, on which a unique root rests: no hole that a node could fill. */
  @Override
  public boolean isSettled(TapestryNode node) {
    List<TapestryNode> primaries = node.table.primariesFrom(0);
    return node.stage == TapestryNode.Stage.INSERTED
        && primaries.stream().allMatch(live::contains)
        && primaries.size() == live.candidatesBySlot(node, digits).size();
  }
}

package chord.sim.overlay.can;

import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Protocol;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * CAN as a whole. A key's owner is the holder of its zone; a dead node's zone has none until it is
 * taken over.
 */
public final class Can implements Protocol<CanNode> {
  /**
   * The paper's parameters.
   *
   * @param evenSplits whether a newcomer gets half of the largest zone around its point, as in the
   *     paper's uniform partitioning
   * @param proximity whether a hop is the neighbour with the most progress for its round-trip time
   * @param detours whether a route may move away from its key, when no neighbour is nearer to it
   */
  public record Parameters(
      int dimensions,
      boolean evenSplits,
      boolean proximity,
      boolean detours,
      Duration updateEvery) {
    /** With this many, no zone is cut twice in one dimension, and the torus is a hypercube. */
    public static final int MOST_DIMENSIONS = 32;

    public static final Parameters DEFAULT =
        new Parameters(2, false, false, true, Duration.ofSeconds(30));

    public Parameters {
      if (dimensions < 2 || dimensions > MOST_DIMENSIONS) {
        throw new IllegalArgumentException("dimensions must be 2 to " + MOST_DIMENSIONS);
      }
    }
  }

  private final Parameters parameters;
  private final Torus torus;
  private final PartitionTree partition = new PartitionTree();
  private final Set<CanNode> dead = new HashSet<>();

  public Can(Parameters parameters) {
    this.parameters = parameters;
    this.torus = new Torus(parameters.dimensions());
  }

  @Override
  public CanNode newNode(Endpoint endpoint) {
    return new CanNode(endpoint, parameters, torus, partition::assign);
  }

  /** The partition tree has known of it since it was given its zone. */
  @Override
  public void add(CanNode node) {}

  @Override
  public void remove(CanNode node) {
    dead.add(node);
  }

  @Override
  public @Nullable CanNode owner(long key) {
    CanNode holder = partition.holder(key);
    return dead.contains(holder) ? null : holder;
  }

  /** Makes the splits that joins would, one after another. */
  @Override
  public void computeTables(List<CanNode> nodes, RandomGenerator random, Runnable onNode) {
    nodes.get(0).found();
    for (CanNode newcomer : nodes.subList(1, nodes.size())) {
      long point = random.nextLong();
      CanNode occupant = Objects.requireNonNull(partition.holder(point));
      if (parameters.evenSplits()) {
        occupant = Join.largest(occupant.claim(), trueNeighbours(occupant));
      }
      newcomer.hold(List.of(occupant.split(newcomer, point)));
    }
    for (CanNode node : nodes) {
      trueNeighbours(node).forEach(claim -> node.neighbours().confirm(claim, List.of()));
      onNode.run();
    }
  }

  /** It holds zones that nobody else claims, and knows just who holds each zone around them. */
  @Override
  public boolean isSettled(CanNode node) {
    List<Zone> zones = node.claim().zones();
    List<Claim> right = trueNeighbours(node);
    return !zones.isEmpty()
        && right.stream().noneMatch(claim -> dead.contains(claim.node()))
        && right.stream().allMatch(claim -> Zone.minus(zones, claim.zones()).equals(zones))
        && Set.copyOf(right).equals(Set.copyOf(node.neighbours().claims()));
  }

  private List<Claim> trueNeighbours(CanNode node) {
    return partition.holdersAround(node.claim().zones(), torus).stream()
        .filter(holder -> !holder.equals(node))
        .map(CanNode::claim)
        .toList();
  }
}

package chord.core.ring.routing;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.state.VirtualNodes;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The finger table, or an alternative to it: what a node knows of the ring beyond its neighbours.
 * It affects only the length of a lookup, since successor lists name the owner.
 */
public interface RoutingTable {
  static RoutingTable of(Settings settings, VirtualNodes vnodes, RandomGenerator random) {
    return switch (settings.routing()) {
      case CHORD -> near(new FingerTable(vnodes), settings, vnodes);
      case BIDIRECTIONAL -> near(new TwoWayFingerTable(vnodes), settings, vnodes);
      case FLEXIBLE -> new FlexibleRoutingTable(vnodes, settings.tableSize(), random);
    };
  }

  private static RoutingTable near(RoutingTable fingers, Settings settings, VirtualNodes vnodes) {
    int candidates = settings.fingerCandidates();
    return candidates == 1 ? fingers : new ProximityFingerTable(fingers, vnodes, candidates);
  }

  /**
   * The paper's closest_preceding_node: a known position between the target and the last local one
   * before it. It is that local position only if none of its live successors lies in between.
   *
   * @param avoid nodes that the lookup has found dead
   */
  Position closestPrecedingNode(Point target, List<NodeId> avoid);

  /** A better hop than {@link #closestPrecedingNode}, which may lie past the target. */
  default @Nullable Position shortcut(Point target, List<NodeId> avoid) {
    return null;
  }

  /** The paper's fix_fingers, but for all the entries of one local position. */
  void fixFingers(int local, RingProbe probe, Runnable done);

  /** Whether it has any use for {@link #learn}. */
  default boolean learns() {
    return false;
  }

  /** A lookup has shown that this position is on the ring. */
  default void learn(Position position) {}

  /** Takes a node out of whatever is kept outside {@link VirtualNodes}. */
  default void forget(NodeId node) {}

  /** The local indices have changed. There are never more than when the table was made. */
  default void renumber() {}

  /** What is kept for one local position, besides its predecessor and successors. */
  List<Position> entries(int local);
}

package chord.sim.compare;

import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.state.VirtualNode;
import chord.sim.routing.RoutingNode;
import chord.sim.routing.RoutingRing;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gummadi's ring: paths along Chord's own tables that may jump straight to their destination. A
 * real lookup is for a key, so it cannot tell that a finger is the owner, and must come by a node
 * that has the owner in its successor list.
 */
final class FingerPaths {
  private final RoutingRing ring;
  private final Map<Point, VirtualNode> live = new HashMap<>();

  FingerPaths(RoutingRing ring) {
    this.ring = ring;
    ring.members().stream().map(FingerPaths::table).forEach(it -> live.put(point(it), it));
  }

  /** Follows paths between random live nodes, and gives the hops of those that arrive. */
  IntSummaryStatistics sample(int paths) {
    return IntStream.range(0, paths)
        .flatMap(
            path -> hops(table(ring.randomMember()), point(table(ring.randomMember()))).stream())
        .summaryStatistics();
  }

  private OptionalInt hops(VirtualNode origin, Point destination) {
    int steps = 0;
    for (VirtualNode at = origin; at != null; steps++) {
      Point here = point(at);
      if (here.equals(destination)) {
        return OptionalInt.of(Math.max(0, steps - 1));
      }
      at =
          Stream.concat(at.successors().stream(), at.fingers().stream())
              .map(Position::point)
              .filter(next -> live.containsKey(next) && next.isBetween(here, destination.next()))
              .min(Comparator.comparing(destination::minus))
              .map(live::get)
              .orElse(null);
    }
    return OptionalInt.empty();
  }

  private static VirtualNode table(RoutingNode node) {
    return node.ring().vnodes().get(0);
  }

  private static Point point(VirtualNode table) {
    return table.position().point();
  }
}

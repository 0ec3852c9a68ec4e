package chord.core.ring.state;

import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import java.util.List;

/** How far a position is from a target: clockwise, or the shorter way round. */
public final class Distance {
  private Distance() {}

  /** The share of the circle from the position clockwise to the target. */
  public static double clockwise(Position from, Point target) {
    return target.minus(from.point()).fraction();
  }

  /** The same, the shorter way round. */
  public static double eitherWay(Position from, Point target) {
    return Math.min(clockwise(from, target), from.point().minus(target).fraction());
  }

  /** Whichever of {@code best} and the others is the last before the target. */
  public static Position lastBefore(
      Point target, Position best, List<Position> others, List<NodeId> avoid) {
    for (Position other : others) {
      if (other.point().isBetween(best.point(), target) && !avoid.contains(other.node())) {
        best = other;
      }
    }
    return best;
  }

  /** Whichever of {@code best} and the others is nearest to the target, on either side. */
  public static Position nearest(
      Point target, Position best, List<Position> others, List<NodeId> avoid) {
    double least = eitherWay(best, target);
    for (Position other : others) {
      double distance = eitherWay(other, target);
      if (distance < least && !avoid.contains(other.node())) {
        best = other;
        least = distance;
      }
    }
    return best;
  }
}

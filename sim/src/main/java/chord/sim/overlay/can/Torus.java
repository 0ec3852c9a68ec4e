package chord.sim.overlay.can;

import java.util.List;
import java.util.OptionalLong;

/**
 * The coordinate space, which wraps around in each dimension. A key is a point of it: the key's
 * bits are dealt out to the coordinates in turn, from the highest down.
 *
 * <p>A coordinate is worked on where it lies, as {@code key & axis}. The other bits are set to ones
 * for an addition, and to zeros for a subtraction, so that a carry passes through them.
 */
final class Torus {
  /** For each dimension, the bits of a key that are its coordinate. */
  private final long[] axes;

  Torus(int dimensions) {
    axes = new long[dimensions];
    for (int bit = 0; bit < Long.SIZE; bit++) {
      axes[bit % dimensions] |= Long.MIN_VALUE >>> bit;
    }
  }

  /**
   * Whether two zones overlap, or are neighbours: they abut in one dimension, and overlap in all
   * others.
   */
  boolean touch(Zone a, Zone b) {
    long differing = (a.first() ^ b.first()) & a.fixedBits() & b.fixedBits();
    if (differing == 0) {
      return true;
    }
    long axis = axes[Long.numberOfLeadingZeros(differing) % axes.length];
    return (differing & ~axis) == 0 && (follows(a, b, axis) || follows(b, a, axis));
  }

  boolean touch(Zone zone, List<Zone> others) {
    for (Zone other : others) {
      if (touch(zone, other)) {
        return true;
      }
    }
    return false;
  }

  boolean touch(List<Zone> some, List<Zone> others) {
    return some.stream().anyMatch(zone -> touch(zone, others));
  }

  /** The straight distance from the key to the nearest of the zones. The torus is 1 wide. */
  double distance(List<Zone> zones, long key) {
    double least = Double.POSITIVE_INFINITY;
    for (Zone zone : zones) {
      least = Math.min(least, squaredDistance(zone, key));
    }
    return Math.sqrt(least);
  }

  /** A key just across the border of one's own zones, which none of the known zones holds. */
  OptionalLong gap(List<Zone> own, List<Zone> known) {
    for (Zone gap : Zone.WHOLE.minus(Zone.concat(own, known))) {
      if (touch(gap, own)) {
        Zone cell = gap;
        while (cell.depth() < Long.SIZE) {
          Zone half = cell.halfToward(0);
          cell = touch(half, own) ? half : half.sibling();
        }
        return OptionalLong.of(cell.first());
      }
    }
    return OptionalLong.empty();
  }

  private static boolean follows(Zone before, Zone after, long axis) {
    return (((before.last() | ~axis) + 1) & axis) == (after.first() & axis);
  }

  private double squaredDistance(Zone zone, long key) {
    long differing = (zone.first() ^ key) & zone.fixedBits();
    double sum = 0;
    for (long axis : axes) {
      if ((differing & axis) != 0) {
        long up = ((zone.first() & axis) - (key & axis)) & axis;
        long down = ((key & axis) - (zone.last() & axis)) & axis;
        double apart = length(Long.compareUnsigned(up, down) < 0 ? up : down, axis);
        sum += apart * apart;
      }
    }
    return sum;
  }

  /** Reads a coordinate as a binary fraction. */
  private static double length(long coordinate, long axis) {
    double length = 0;
    for (long bits = axis; bits != 0; bits &= bits - 1) {
      length = (length + Long.bitCount(coordinate & Long.lowestOneBit(bits))) / 2;
    }
    return length;
  }
}

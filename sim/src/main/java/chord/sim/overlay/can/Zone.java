package chord.sim.overlay.can;

import java.util.ArrayList;
import java.util.List;

/**
 * A box of the {@link Torus}, made by halving it {@code depth} times, along each dimension in turn.
 * It holds the keys that start with the same {@code depth} bits. So two zones are either apart, or
 * one lies inside the other.
 *
 * @param first its least key: those bits, and then zeros
 */
record Zone(long first, int depth) {
  static final Zone WHOLE = new Zone(0, 0);

  /** The bits that all its keys share. */
  long fixedBits() {
    return depth == 0 ? 0 : -1L << (Long.SIZE - depth);
  }

  long last() {
    return first | ~fixedBits();
  }

  double volume() {
    return Math.scalb(1.0, -depth);
  }

  boolean contains(long key) {
    return (key & fixedBits()) == first;
  }

  boolean contains(Zone other) {
    return depth <= other.depth && contains(other.first);
  }

  boolean overlaps(Zone other) {
    return contains(other) || other.contains(this);
  }

  /** The half on the key's side of the next cut. */
  Zone halfToward(long key) {
    return new Zone(first | (key & (Long.MIN_VALUE >>> depth)), depth + 1);
  }

  List<Zone> halves() {
    return List.of(halfToward(0), halfToward(-1));
  }

  /** The other half of the zone that this one was cut from. */
  Zone sibling() {
    return new Zone(first ^ (Long.MIN_VALUE >>> (depth - 1)), depth);
  }

  /** What is left of it without the others, in the fewest zones. */
  List<Zone> minus(List<Zone> others) {
    if (others.stream().noneMatch(this::overlaps)) {
      return List.of(this);
    }
    return others.stream().anyMatch(other -> other.contains(this))
        ? List.of()
        : minus(halves(), others);
  }

  static List<Zone> minus(List<Zone> zones, List<Zone> others) {
    return zones.stream().flatMap(zone -> zone.minus(others).stream()).toList();
  }

  /** The same space, with the halves of any one zone joined again. */
  static List<Zone> merged(List<Zone> zones) {
    return WHOLE.minus(WHOLE.minus(zones));
  }

  static List<Zone> concat(List<Zone> some, List<Zone> more) {
    List<Zone> all = new ArrayList<>(some);
    all.addAll(more);
    return all;
  }
}

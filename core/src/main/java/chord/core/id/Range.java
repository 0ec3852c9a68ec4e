package chord.core.id;

/** The points from first to last, both included. Unlike an arc, it never wraps and is sortable. */
public record Range(Point first, Point last) {
  public static final Range ALL = new Range(Point.ZERO, Point.MAX);

  public Range {
    if (first.compareTo(last) > 0) {
      throw new IllegalArgumentException("range ends before it starts: " + first + ".." + last);
    }
  }

  public static Range of(Point point) {
    return new Range(point, point);
  }

  public boolean contains(Point point) {
    return first.compareTo(point) <= 0 && point.compareTo(last) <= 0;
  }

  public boolean contains(Range other) {
    return contains(other.first) && contains(other.last);
  }

  public boolean overlaps(Range other) {
    return contains(other.first) || other.contains(first);
  }

  /** How much of the whole circle it covers. */
  public double fraction() {
    return last.minus(first).fraction();
  }

  /** The smallest range that holds both. */
  public Range hull(Range other) {
    return new Range(
        first.compareTo(other.first) < 0 ? first : other.first,
        last.compareTo(other.last) > 0 ? last : other.last);
  }

  /** The points that two overlapping ranges share. */
  public Range intersection(Range other) {
    return new Range(
        first.compareTo(other.first) > 0 ? first : other.first,
        last.compareTo(other.last) < 0 ? last : other.last);
  }

  @Override
  public String toString() {
    return first + ".." + last;
  }
}

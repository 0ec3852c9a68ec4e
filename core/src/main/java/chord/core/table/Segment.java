package chord.core.table;

import chord.core.id.Point;
import chord.core.id.Range;

/**
 * One of the equal arcs into which a scan cuts the ring. Each partition lies in exactly one.
 *
 * @param number from 0 to one less than the total
 * @param total from 1 to {@link TableLimits#SEGMENTS}
 */
public record Segment(int number, int total) {
  public static final Segment WHOLE = new Segment(0, 1);

  public Range range() {
    return new Range(start(number), start(number + 1).previous());
  }

  /** The start of the segment after the last wraps around to zero. */
  private Point start(long of) {
    return new Point((int) ((of << Integer.SIZE) / total), 0, 0);
  }
}

package chord.core.replication;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.id.Range;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a page of the records in [low, high) that are in one space and whose names have a
 * prefix.
 *
 * @param descending whether the page starts at the high end; only within one point
 * @param bytes the page ends before the record that would take it past this, unless that is its
 *     first
 */
public record Span(
    Key low, Key high, int space, Bytes prefix, boolean descending, int records, int bytes) {
  /** In place of a space: the records of all spaces. */
  public static final int EVERY_SPACE = -1;

  /**
   * In place of a space: the plain keys that hold memcached items. Other plain keys may come along.
   */
  public static final int MEMCACHED_ITEMS = -2;

  public Span {
    if (low.compareTo(high) > 0
        || records < 1
        || (descending && !low.point().equals(high.point()))) {
      throw new IllegalArgumentException("not a span");
    }
  }

  /** From a key to the end of the ring. */
  public static Span onwards(Key low, int space, Bytes prefix, int records, int bytes) {
    return new Span(low, end(low, Point.MAX), space, prefix, false, records, bytes);
  }

  /**
   * Every record from a key to the end of the range, as moves, repairs and recoveries read them.
   */
  public static Span restOf(Range range, Key low, Settings settings) {
    if (low.point().compareTo(range.last()) > 0) {
      throw new IllegalArgumentException("the key is past the range");
    }
    return onwards(low, EVERY_SPACE, Bytes.EMPTY, settings.pageRecords(), settings.pageBytes())
        .upTo(range.last());
  }

  public Range range() {
    return new Range(low.point(), high.point());
  }

  public boolean isWithinOnePoint() {
    return low.point().equals(high.point());
  }

  public Comparator<Key> order() {
    return descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
  }

  public boolean wants(Key key) {
    int wanted = space == MEMCACHED_ITEMS ? Key.PLAIN : space;
    return (key.space() == wanted || space == EVERY_SPACE) && key.name().startsWith(prefix);
  }

  /** Whether a page with this many records and bytes has room for a record of this weight. */
  public boolean admits(int recordsSoFar, long bytesSoFar, int weight) {
    return recordsSoFar == 0 || (recordsSoFar < records && bytesSoFar + weight <= bytes);
  }

  /** What is left of it from this key on, the key included. */
  public Span from(Key next) {
    return descending
        ? new Span(low, next.successor(), space, prefix, true, records, bytes)
        : new Span(next, high, space, prefix, false, records, bytes);
  }

  /** What there is of it below this key. */
  public Span before(Key end) {
    return new Span(low, end, space, prefix, descending, records, bytes);
  }

  /** What is left of it after this key; null if the key lies outside it. */
  public @Nullable Span after(Key last) {
    if (last.compareTo(low) < 0 || last.compareTo(high) >= 0) {
      return null;
    }
    return descending
        ? new Span(low, last, space, prefix, true, records, bytes)
        : from(last.successor());
  }

  /** What there is of it up to and including a point. */
  public Span upTo(Point last) {
    return high.point().compareTo(last) <= 0
        ? this
        : new Span(low, end(low, last), space, prefix, descending, records, bytes);
  }

  /** Its first key after a point; null if it ends there or before. */
  public @Nullable Key beyond(Point last) {
    return high.point().compareTo(last) <= 0 ? null : Key.firstAt(last.next());
  }

  /**
   * Where a client may be told to go on from. A page can end within another name's long run of
   * records, and then the rest of that point is skipped, so that the name is not given away.
   */
  public @Nullable Key withoutOthers(@Nullable Key next) {
    return next == null || next.name().size() == 0 || wants(next) ? next : beyond(next.point());
  }

  public Span between(Key newLow, Key newHigh) {
    return new Span(newLow, newHigh, space, prefix, descending, records, bytes);
  }

  public Span withSize(int mostRecords, int mostBytes) {
    return new Span(low, high, space, prefix, descending, mostRecords, mostBytes);
  }

  /** A client's cursor can name a key past all records, which leaves the span empty. */
  private static Key end(Key low, Point last) {
    return Collections.max(List.of(low, Key.afterAllAt(last)));
  }
}

package chord.core.replication;

import chord.core.id.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a page of plain keys in the order of their names.
 *
 * @param after the names sort after this
 * @param through and not after this, if it is given
 * @param limit the most keys in the page. One out of range stands for {@link #MOST_KEYS}
 */
public record NameSpan(Bytes prefix, Bytes after, @Nullable Bytes through, int limit) {
  public static final int MOST_KEYS = 1000;

  /** A page ends once its records, which have no values, weigh this much. */
  public static final int MOST_BYTES = 128 << 10;

  private static final int LONGEST_RECORD = 1100;

  public NameSpan {
    limit = limit < 1 || limit > MOST_KEYS ? MOST_KEYS : limit;
  }

  /** About the most that its page can weigh. */
  public int bytes() {
    return Math.min(MOST_BYTES, limit * LONGEST_RECORD);
  }

  /** The earlier of two ends, where null is the end of all names. */
  public static @Nullable Bytes earlier(@Nullable Bytes one, @Nullable Bytes other) {
    return one == null || (other != null && other.compareTo(one) < 0) ? other : one;
  }
}

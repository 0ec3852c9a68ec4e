package chord.core.watch;

import chord.core.replication.Key;
import chord.core.table.ItemKey;

/** What a client asks to watch. */
public sealed interface WatchTarget {
  /** A plain key. */
  record OfKey(Key key) implements WatchTarget {}

  /**
   * One item, or with no sort value its whole partition.
   *
   * @param tableId {@link Watch#tableId} of an earlier watch that this one goes on from, or 0
   */
  record OfItems(String table, ItemKey key, long tableId) implements WatchTarget {}
}

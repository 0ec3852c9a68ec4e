package chord.core.table;

import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.replication.CurrentValue;
import chord.core.replication.Stamp;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How a {@link TableRequest} ended. The last five can end any request. */
public sealed interface TableOutcome {
  /** Some tables, and the name to go on from; null if there are no more. */
  record Tables(List<TableDefinition> tables, @Nullable String next) implements TableOutcome {}

  /** The table as it is now. */
  record Described(TableDefinition table) implements TableOutcome {}

  /** The table or index is gone, and its name is free. */
  record Dropped() implements TableOutcome {}

  /** The key has this item. */
  record Found(Item item, Stamp version) implements TableOutcome {}

  /** The key has no item. */
  record NotFound() implements TableOutcome {}

  /** The write is durable and in every index. The item is given only after an update. */
  record Written(Stamp version, @Nullable Item item) implements TableOutcome {}

  /** The expectation did not hold, and nothing was written. */
  record Mismatch(CurrentValue<Item> present) implements TableOutcome {}

  /**
   * Items, each read linearizably; together they are not a snapshot. The work for one page is
   * bounded, so it may be short or empty although more follow: only a null cursor marks the end.
   *
   * @param read how many items were read, before the filter
   * @param readBytes their size, by the measure of the request's {@link Paging}
   * @param lastKey the key attributes of the last of them, as {@link Paging#after} takes them; null
   *     if none was read
   * @param cursor opaque
   */
  record Page(
      List<Found> items, int read, int readBytes, @Nullable Item lastKey, @Nullable Bytes cursor)
      implements TableOutcome {}

  /** The request is at fault, and nothing was written. The message is for its user. */
  record Refused(Reason reason, String message) implements TableOutcome {}

  /** Nothing was written. */
  record Unavailable(String reason) implements TableOutcome {}

  /** Too many requests are waiting. Nothing was written. */
  record Overloaded() implements TableOutcome {}

  /** The stores of these nodes have no room. Nothing was written. */
  record Full(List<Peer> nodes) implements TableOutcome {}

  /** The write, or the change to a definition, may have happened, or may yet. */
  record Unknown(String reason) implements TableOutcome {}

  /** Why a request was refused. */
  enum Reason {
    UNKNOWN_TABLE,
    UNKNOWN_INDEX,
    TABLE_EXISTS,
    INDEX_EXISTS,
    INDEX_NOT_READY,
    /** A key attribute of the table or of an index has the wrong type. */
    WRONG_KEY_TYPE,
    MISSING_KEY,
    /** An item, key, number or condition is past its limit, or there are too many indexes. */
    TOO_LARGE,
    TOO_DEEP,
    /** A cursor, or a key to start after, lies outside what the query or scan covers. */
    BAD_CURSOR,
    /** The table's labels are not those that the change expected. */
    LABELS_DIFFER,
    /** Anything else: a bad name, a change to a key attribute, adding to a string. */
    INVALID
  }
}

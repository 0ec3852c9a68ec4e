package chord.core.table;

import chord.core.id.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks of tables. Names of tables and indexes are made of ASCII letters, digits and
 * {@code _ - .}, and their case counts.
 */
public sealed interface TableRequest {
  /** A request about one table. */
  sealed interface OfTable extends TableRequest {
    String table();
  }

  /** A request about the items of one table. */
  sealed interface OfItems extends OfTable {}

  /** A request about one item. */
  sealed interface OfItem extends OfItems {}

  /** A request that names its item by key. */
  sealed interface ByKey extends OfItem {
    ItemKey key();
  }

  /** A put, a delete or an update. */
  sealed interface Write extends OfItem {
    Expectation expectation();
  }

  /** Lists a page of tables by name, from this one on; "" starts. Gives {@code Tables}. */
  record ListTables(String from) implements TableRequest {}

  /**
   * Gives {@code Described}.
   *
   * @param ttlAttribute holds each item's {@link ItemDeadline}; null if no item is to expire
   */
  record CreateTable(String table, KeySchema key, @Nullable String ttlAttribute)
      implements OfTable {
    public CreateTable(String table, KeySchema key) {
      this(table, key, null);
    }
  }

  /** Gives {@code Described}. */
  record DescribeTable(String table) implements OfTable {}

  /** Gives {@code Dropped} once no node serves the table. Its space is freed in the background. */
  record DropTable(String table) implements OfTable {}

  /** Gives {@code Described} at once. Describe the table to see when the index is ready. */
  record AddIndex(String table, String index, KeySchema key) implements OfTable {}

  /** Gives {@code Dropped} once no node serves the index. Its space is freed in the background. */
  record DropIndex(String table, String index) implements OfTable {}

  /** A linearizable read. Gives {@code Found} or {@code NotFound}. */
  record GetItem(String table, ItemKey key) implements ByKey {}

  /**
   * Stores the item in place of any with its key. Gives {@code Written} or {@code Mismatch}.
   *
   * @param skipUnfitIndexes leaves the item out of an index whose key it does not fit, where it
   *     would otherwise be refused
   */
  record PutItem(String table, Item item, Expectation expectation, boolean skipUnfitIndexes)
      implements Write {
    public PutItem(String table, Item item, Expectation expectation) {
      this(table, item, expectation, false);
    }
  }

  /** Gives {@code Written}, also if there was no such item, or {@code Mismatch}. */
  record DeleteItem(String table, ItemKey key, Expectation expectation) implements Write, ByKey {}

  /**
   * Makes the changes in order, all or none. An absent item starts as its key alone. Gives {@code
   * Written} with the new item, or {@code Mismatch}.
   */
  record UpdateItem(String table, ItemKey key, List<Change> changes, Expectation expectation)
      implements Write, ByKey {}

  /**
   * Reads one partition of the table or of an index, by sort key. Gives {@code Page}.
   *
   * @param limit the most items to return, counted after the filter; 0 for as many as fit a page
   * @param cursor from the previous page of the same query; null to start
   */
  record Query(
      String table,
      @Nullable String index,
      Attribute partition,
      SortRange range,
      boolean descending,
      ItemCondition filter,
      int limit,
      @Nullable Bytes cursor)
      implements OfItems {}

  /** Reads the whole table, partitions in no useful order. Otherwise like a {@link Query}. */
  record Scan(String table, ItemCondition filter, int limit, @Nullable Bytes cursor)
      implements OfItems {}
}

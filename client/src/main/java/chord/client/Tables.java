package chord.client;

import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.BatchPutItemsRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.DeleteItemRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.DescribeTableRequest;
import chord.proto.v1.DropIndexRequest;
import chord.proto.v1.DropResponse;
import chord.proto.v1.DropTableRequest;
import chord.proto.v1.GetItemRequest;
import chord.proto.v1.ItemPage;
import chord.proto.v1.ListTablesRequest;
import chord.proto.v1.ListTablesResponse;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.ScanTableRequest;
import chord.proto.v1.StoredItem;
import chord.proto.v1.TableDescription;
import chord.proto.v1.UpdateItemRequest;
import chord.proto.v1.WriteItemRequest;
import chord.proto.v1.WriteItemResponse;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A ring's tables. Safe to share between threads.
 *
 * <pre>{@code
 * Tables tables = chord.tables();
 * tables.put("messages", Map.of("user", "ada", "time", 1, "text", "hello")).orThrow();
 * StoredItem first = tables.get("messages", Items.key("ada", 1)).orThrow();
 * }</pre>
 *
 * <p>Calls fail over as those of {@link ChordClient} do. So a write that may have reached a node is
 * never sent again, and no update adds to a number twice.
 */
public final class Tables {
  private final Supplier<AsyncTables> async;

  Tables(Supplier<AsyncTables> async) {
    this.async = async;
  }

  /** Creates a table. A name that is taken is a {@link Outcome.Mismatch}. */
  public Outcome<TableDescription> create(CreateTableRequest request) {
    return async.get().create(request).join();
  }

  /** Reports a table's keys and indexes, or {@link Outcome.NotFound}. */
  public Outcome<TableDescription> describe(DescribeTableRequest request) {
    return async.get().describe(request).join();
  }

  /** The same, by name. */
  public Outcome<TableDescription> describe(String table) {
    return describe(DescribeTableRequest.newBuilder().setTable(table).build());
  }

  /** Reads one page of tables, by name. */
  public Outcome<ListTablesResponse> list(ListTablesRequest request) {
    return async.get().list(request).join();
  }

  /** Deletes a table with its items and indexes. */
  public Outcome<DropResponse> drop(DropTableRequest request) {
    return async.get().drop(request).join();
  }

  /** Starts to build an index. Describe the table to see when it is ready. */
  public Outcome<TableDescription> addIndex(AddIndexRequest request) {
    return async.get().addIndex(request).join();
  }

  /** Deletes an index. */
  public Outcome<DropResponse> dropIndex(DropIndexRequest request) {
    return async.get().dropIndex(request).join();
  }

  /** Reads an item. */
  public Outcome<StoredItem> get(GetItemRequest request) {
    return async.get().get(request).join();
  }

  /** The same, with a key from {@link Items#key}. */
  public Outcome<StoredItem> get(String table, PrimaryKey key) {
    return get(GetItemRequest.newBuilder().setTable(table).setKey(key).build());
  }

  /** Stores an item in place of any with its key, if the request's condition holds. */
  public Outcome<PutResponse> put(PutItemRequest request) {
    return async.get().put(request).join();
  }

  /** An unconditional put of plain values, as {@link Items} converts them. */
  public Outcome<PutResponse> put(String table, Map<String, ?> item) {
    return put(PutItemRequest.newBuilder().setTable(table).putAllItem(Items.of(item)).build());
  }

  /** Changes an item atomically, if the request's condition holds, and gives the new item. */
  public Outcome<StoredItem> update(UpdateItemRequest request) {
    return async.get().update(request).join();
  }

  /** Deletes an item, if the request's condition holds. Deleting an absent one succeeds. */
  public Outcome<DeleteResponse> delete(DeleteItemRequest request) {
    return async.get().delete(request).join();
  }

  /** Puts, updates or deletes an item, and gives the old one or the new one as the request asks. */
  public Outcome<WriteItemResponse> write(WriteItemRequest request) {
    return async.get().write(request).join();
  }

  /** Makes independent puts. Even when the call is {@code Ok}, each has a result of its own. */
  public Outcome<BatchPutResponse> batchPut(BatchPutItemsRequest request) {
    return async.get().batchPut(request).join();
  }

  /**
   * Follows an item, or with a key that has no sort value a whole partition: the present state, and
   * then its changes.
   */
  public Watch watch(String table, PrimaryKey key) {
    AsyncTables tables = async.get();
    return new Watch(listener -> tables.newWatch(table, key, listener));
  }

  /** Reads one page of a partition. It may be short or empty although more follow. */
  public Outcome<ItemPage> query(QueryRequest request) {
    return async.get().query(request).join();
  }

  /** Reads one page of a table. It may be short or empty although more follow. */
  public Outcome<ItemPage> scan(ScanTableRequest request) {
    return async.get().scan(request).join();
  }

  /**
   * The pages of a query, each read when it is asked for, until they hold the request's limit of
   * items or none is left. A page that fails throws {@link Outcome.FailedException}.
   */
  public Iterable<ItemPage> pages(QueryRequest request) {
    return () ->
        new PageFollower(
            request.getLimit(),
            request.getCursor(),
            (limit, cursor) ->
                query(request.toBuilder().setLimit(limit).setCursor(cursor).build()));
  }

  /** The same for a scan. */
  public Iterable<ItemPage> pages(ScanTableRequest request) {
    return () ->
        new PageFollower(
            request.getLimit(),
            request.getCursor(),
            (limit, cursor) -> scan(request.toBuilder().setLimit(limit).setCursor(cursor).build()));
  }
}

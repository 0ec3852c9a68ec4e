package chord.client;

import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.BatchDeleteItemsRequest;
import chord.proto.v1.BatchGetItemsRequest;
import chord.proto.v1.BatchGetItemsResponse;
import chord.proto.v1.BatchPutItemsRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.ChangeLabelsRequest;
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
import chord.proto.v1.SetTtlAttributeRequest;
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

  /** Creates a table with its first indexes. A name that is taken is a {@link Outcome.Mismatch}. */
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

  /**
   * Changes a table's labels, all or none. If others were expected, it is a {@link
   * Outcome.Mismatch}.
   */
  public Outcome<TableDescription> changeLabels(ChangeLabelsRequest request) {
    return async.get().changeLabels(request).join();
  }

  /**
   * Turns expiry on or off. Off is {@code Ok} once no item can expire any more. For a large table
   * it may be {@link Outcome.Unknown} first, and is then safe to repeat.
   */
  public Outcome<TableDescription> setTtlAttribute(SetTtlAttributeRequest request) {
    return async.get().setTtlAttribute(request).join();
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

  /** Makes independent deletes, each with a result of its own. One with a version is a success. */
  public Outcome<BatchPutResponse> batchDelete(BatchDeleteItemsRequest request) {
    return async.get().batchDelete(request).join();
  }

  /** Makes independent gets, each with a result of its own. Ask again for any that is deferred. */
  public Outcome<BatchGetItemsResponse> batchGet(BatchGetItemsRequest request) {
    return async.get().batchGet(request).join();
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

  /** Reads one page of a table or an index. It may be short or empty although more follow. */
  public Outcome<ItemPage> scan(ScanTableRequest request) {
    return async.get().scan(request).join();
  }

  /**
   * The pages of a query, each read when it is asked for, until together they meet one of the
   * request's limits or no item is left. A page that fails throws {@link Outcome.FailedException}.
   */
  public Iterable<ItemPage> pages(QueryRequest request) {
    return () ->
        new PageFollower(
            new PageFollower.Rest(
                request.getLimit(),
                request.getReadLimit(),
                request.getByteLimit(),
                request.getCursor()),
            rest ->
                query(
                    request.toBuilder()
                        .setLimit(rest.items())
                        .setReadLimit(rest.read())
                        .setByteLimit(rest.bytes())
                        .setCursor(rest.cursor())
                        .build()));
  }

  /** The same for a scan. */
  public Iterable<ItemPage> pages(ScanTableRequest request) {
    return () ->
        new PageFollower(
            new PageFollower.Rest(
                request.getLimit(),
                request.getReadLimit(),
                request.getByteLimit(),
                request.getCursor()),
            rest ->
                scan(
                    request.toBuilder()
                        .setLimit(rest.items())
                        .setReadLimit(rest.read())
                        .setByteLimit(rest.bytes())
                        .setCursor(rest.cursor())
                        .build()));
  }
}

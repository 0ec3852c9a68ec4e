package chord.client;

import static chord.client.ClientRequest.Kind.REPEATABLE;
import static chord.client.ClientRequest.Kind.WRITE;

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
import chord.proto.v1.TablesGrpc;
import chord.proto.v1.UpdateItemRequest;
import chord.proto.v1.WatchRequest;
import chord.proto.v1.WatchedItems;
import chord.proto.v1.WriteItemRequest;
import chord.proto.v1.WriteItemResponse;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The calls of {@link Tables}, without blocking, under the rules of {@link AsyncChordClient}. */
public final class AsyncTables {
  private final AsyncChordClient client;
  private final ItemRouting items;

  AsyncTables(AsyncChordClient client, ItemRouting items) {
    this.items = items;
    this.client = client;
  }

  public CompletableFuture<Outcome<TableDescription>> create(CreateTableRequest request) {
    return call(WRITE, TablesGrpc.getCreateTableMethod(), request);
  }

  public CompletableFuture<Outcome<TableDescription>> describe(DescribeTableRequest request) {
    return call(REPEATABLE, TablesGrpc.getDescribeTableMethod(), request);
  }

  public CompletableFuture<Outcome<ListTablesResponse>> list(ListTablesRequest request) {
    return call(REPEATABLE, TablesGrpc.getListTablesMethod(), request);
  }

  public CompletableFuture<Outcome<DropResponse>> drop(DropTableRequest request) {
    return call(WRITE, TablesGrpc.getDropTableMethod(), request);
  }

  public CompletableFuture<Outcome<TableDescription>> addIndex(AddIndexRequest request) {
    return call(WRITE, TablesGrpc.getAddIndexMethod(), request);
  }

  public CompletableFuture<Outcome<DropResponse>> dropIndex(DropIndexRequest request) {
    return call(WRITE, TablesGrpc.getDropIndexMethod(), request);
  }

  public CompletableFuture<Outcome<TableDescription>> changeLabels(ChangeLabelsRequest request) {
    return call(WRITE, TablesGrpc.getChangeLabelsMethod(), request);
  }

  public CompletableFuture<Outcome<TableDescription>> setTtlAttribute(
      SetTtlAttributeRequest request) {
    return call(WRITE, TablesGrpc.getSetTtlAttributeMethod(), request);
  }

  public CompletableFuture<Outcome<StoredItem>> get(GetItemRequest request) {
    return call(REPEATABLE, TablesGrpc.getGetItemMethod(), request, items.get);
  }

  public CompletableFuture<Outcome<PutResponse>> put(PutItemRequest request) {
    return call(WRITE, TablesGrpc.getPutItemMethod(), request, items.put);
  }

  public CompletableFuture<Outcome<StoredItem>> update(UpdateItemRequest request) {
    return call(WRITE, TablesGrpc.getUpdateItemMethod(), request);
  }

  public CompletableFuture<Outcome<DeleteResponse>> delete(DeleteItemRequest request) {
    return call(WRITE, TablesGrpc.getDeleteItemMethod(), request, items.delete);
  }

  public CompletableFuture<Outcome<WriteItemResponse>> write(WriteItemRequest request) {
    return call(WRITE, TablesGrpc.getWriteItemMethod(), request);
  }

  public CompletableFuture<Outcome<BatchPutResponse>> batchPut(BatchPutItemsRequest request) {
    return call(WRITE, TablesGrpc.getBatchPutItemsMethod(), request);
  }

  public CompletableFuture<Outcome<BatchPutResponse>> batchDelete(BatchDeleteItemsRequest request) {
    return call(WRITE, TablesGrpc.getBatchDeleteItemsMethod(), request);
  }

  public CompletableFuture<Outcome<BatchGetItemsResponse>> batchGet(BatchGetItemsRequest request) {
    return call(REPEATABLE, TablesGrpc.getBatchGetItemsMethod(), request);
  }

  public CompletableFuture<Outcome<ItemPage>> query(QueryRequest request) {
    return call(REPEATABLE, TablesGrpc.getQueryMethod(), request);
  }

  public CompletableFuture<Outcome<ItemPage>> scan(ScanTableRequest request) {
    return call(REPEATABLE, TablesGrpc.getScanTableMethod(), request);
  }

  /** The listener runs on the client's I/O thread, and must not block. */
  public WatchHandle watch(String table, PrimaryKey key, Consumer<WatchEvent> listener) {
    return newWatch(table, key, listener).start();
  }

  ClientWatch newWatch(String table, PrimaryKey key, Consumer<WatchEvent> listener) {
    WatchedItems.Builder items = WatchedItems.newBuilder().setTable(table).setKey(key);
    return client.newWatch(WatchRequest.newBuilder().setItems(items).build(), listener);
  }

  private <Q extends Message, R> CompletableFuture<Outcome<R>> call(
      ClientRequest.Kind kind, MethodDescriptor<Q, R> method, Q request) {
    return call(kind, method, request, null);
  }

  private <Q extends Message, R> CompletableFuture<Outcome<R>> call(
      ClientRequest.Kind kind,
      MethodDescriptor<Q, R> method,
      Q request,
      ClientRequest.@Nullable Piped<Q, R> piped) {
    // Only a request that has passed the check is safe to measure.
    Optional<String> broken = TableRequestCheck.check(request);
    return client.call(
        new ClientRequest<>(kind, method, request, broken.isPresent() ? null : piped), broken);
  }
}

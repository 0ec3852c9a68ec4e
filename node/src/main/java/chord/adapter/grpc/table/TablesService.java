package chord.adapter.grpc.table;

import static java.util.Objects.requireNonNull;

import chord.adapter.access.GuardedNode;
import chord.adapter.grpc.codec.DefinitionRequests;
import chord.adapter.grpc.codec.Expressions;
import chord.adapter.grpc.codec.ItemCodec;
import chord.adapter.grpc.codec.Mismatches;
import chord.adapter.grpc.codec.TableRequests;
import chord.adapter.grpc.codec.TableResponses;
import chord.adapter.grpc.flow.BatchGet;
import chord.adapter.grpc.flow.CallBudget;
import chord.adapter.grpc.flow.Caller;
import chord.adapter.grpc.flow.Gateway;
import chord.core.table.Item;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Dropped;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.AttributePath;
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
import chord.proto.v1.GetItemResult;
import chord.proto.v1.ItemPage;
import chord.proto.v1.ListTablesRequest;
import chord.proto.v1.ListTablesResponse;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.ScanTableRequest;
import chord.proto.v1.SetTtlAttributeRequest;
import chord.proto.v1.StoredItem;
import chord.proto.v1.TableDescription;
import chord.proto.v1.TablesGrpc;
import chord.proto.v1.UpdateItemRequest;
import chord.proto.v1.WriteItemRequest;
import chord.proto.v1.WriteItemResponse;
import com.google.protobuf.Message;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Defines tables, and reads and writes their items. */
public final class TablesService extends TablesGrpc.TablesImplBase {
  /** Room for the largest item, of which a byte makes at most two fields, and a condition. */
  public static final int MAX_FIELDS = 2 * TableLimits.ITEM_BYTES + 20_000;

  private final Gateway gateway;

  public TablesService(Gateway gateway) {
    this.gateway = gateway;
  }

  @Override
  public void createTable(CreateTableRequest request, StreamObserver<TableDescription> call) {
    new Call<>(request, call)
        .serve(() -> DefinitionRequests.of(request), Described.class, TableResponses::of);
  }

  @Override
  public void describeTable(DescribeTableRequest request, StreamObserver<TableDescription> call) {
    new Call<>(request, call)
        .serve(
            () -> new TableRequest.DescribeTable(request.getTable()),
            Described.class,
            TableResponses::of);
  }

  @Override
  public void listTables(ListTablesRequest request, StreamObserver<ListTablesResponse> call) {
    new Call<>(request, call)
        .serve(
            () -> new TableRequest.ListTables(request.getCursor()),
            TableOutcome.Tables.class,
            TableResponses::of);
  }

  @Override
  public void dropTable(DropTableRequest request, StreamObserver<DropResponse> call) {
    new Call<>(request, call)
        .serve(
            () -> new TableRequest.DropTable(request.getTable()),
            Dropped.class,
            dropped -> DropResponse.getDefaultInstance());
  }

  @Override
  public void addIndex(AddIndexRequest request, StreamObserver<TableDescription> call) {
    new Call<>(request, call)
        .serve(() -> DefinitionRequests.of(request), Described.class, TableResponses::of);
  }

  @Override
  public void dropIndex(DropIndexRequest request, StreamObserver<DropResponse> call) {
    new Call<>(request, call)
        .serve(
            () -> DefinitionRequests.of(request),
            Dropped.class,
            dropped -> DropResponse.getDefaultInstance());
  }

  @Override
  public void changeLabels(ChangeLabelsRequest request, StreamObserver<TableDescription> call) {
    new Call<>(request, call)
        .serve(() -> DefinitionRequests.of(request), Described.class, TableResponses::of);
  }

  @Override
  public void setTtlAttribute(
      SetTtlAttributeRequest request, StreamObserver<TableDescription> call) {
    new Call<>(request, call)
        .serve(() -> DefinitionRequests.of(request), Described.class, TableResponses::of);
  }

  @Override
  public void getItem(GetItemRequest request, StreamObserver<StoredItem> call) {
    get(request, Caller.of(call));
  }

  public void get(GetItemRequest request, Caller<StoredItem> caller) {
    Call<StoredItem> get = new Call<>(request, caller);
    get.read(
        () -> TableRequests.of(request),
        request.getProjectionList(),
        Found.class,
        (found, projection) -> get.caller.answerRead(TableResponses.of(found, projection)));
  }

  @Override
  public void putItem(PutItemRequest request, StreamObserver<PutResponse> call) {
    put(request, Caller.of(call));
  }

  public void put(PutItemRequest request, Caller<PutResponse> caller) {
    new Call<>(request, caller)
        .serve(
            () -> TableRequests.of(request),
            Written.class,
            written -> PutResponse.newBuilder().setVersion(written.version().bits()).build());
  }

  @Override
  public void updateItem(UpdateItemRequest request, StreamObserver<StoredItem> call) {
    new Call<>(request, call)
        .serve(
            () -> TableRequests.of(request),
            Written.class,
            written -> ItemCodec.stored(requireNonNull(written.item()), written.version()));
  }

  @Override
  public void deleteItem(DeleteItemRequest request, StreamObserver<DeleteResponse> call) {
    delete(request, Caller.of(call));
  }

  public void delete(DeleteItemRequest request, Caller<DeleteResponse> caller) {
    new Call<>(request, caller)
        .serve(
            () -> TableRequests.of(request),
            Written.class,
            written -> DeleteResponse.getDefaultInstance());
  }

  @Override
  public void writeItem(WriteItemRequest request, StreamObserver<WriteItemResponse> call) {
    boolean deletes = request.hasDelete();
    new Call<>(request, call)
        .serve(
            () -> TableRequests.of(request),
            Written.class,
            written -> TableResponses.of(written, deletes));
  }

  @Override
  public void batchPutItems(BatchPutItemsRequest request, StreamObserver<BatchPutResponse> call) {
    writeAll(new Call<>(request, call), () -> TableRequests.of(request));
  }

  @Override
  public void batchDeleteItems(
      BatchDeleteItemsRequest request, StreamObserver<BatchPutResponse> call) {
    writeAll(new Call<>(request, call), () -> TableRequests.of(request));
  }

  private void writeAll(Call<BatchPutResponse> batch, Supplier<Map<Integer, TableRequest>> decode) {
    batch.enter(
        decode,
        (node, writes) -> {
          if (Gateway.allowsAll(writes.values(), node::check, batch.caller::fail)) {
            gateway.<Integer, TableRequest, TableOutcome>writeAll(
                writes,
                node::execute,
                TableOutcome.Overloaded.class,
                outcomes -> batch.caller.answer(TableResponses.of(writes, outcomes)));
          }
        });
  }

  @Override
  public void batchGetItems(
      BatchGetItemsRequest request, StreamObserver<BatchGetItemsResponse> call) {
    Call<BatchGetItemsResponse> batch = new Call<>(request, call);
    batch.enter(
        () ->
            new Gets(
                TableRequests.of(request), Expressions.projection(request.getProjectionList())),
        (node, gets) -> getAll(node, gets, batch.caller));
  }

  private void getAll(GuardedNode node, Gets gets, Caller<BatchGetItemsResponse> caller) {
    if (!Gateway.allowsAll(gets.requests().values(), node::check, caller::fail)) {
      return;
    }
    BatchGet.Reader<GetItemResult> reader =
        (index, timeout, recipient, done) -> {
          TableRequest get = requireNonNull(gets.requests().get(index));
          node.execute(
              get,
              timeout,
              outcome ->
                  done.accept(
                      outcome instanceof TableOutcome.Overloaded
                          ? null
                          : TableResponses.result(get, outcome, gets.projection())));
        };
    new BatchGet<>(
            gateway,
            gets.requests().size(),
            GetItemResult.newBuilder().setDeferred(true).build(),
            reader,
            results ->
                caller.answer(BatchGetItemsResponse.newBuilder().addAllResults(results).build()),
            caller::fail)
        .run();
  }

  @Override
  public void query(QueryRequest request, StreamObserver<ItemPage> call) {
    readPage(
        new Call<>(request, call),
        request.getLimit(),
        request.getProjectionList(),
        limit -> TableRequests.of(request.toBuilder().setLimit(limit).build()));
  }

  @Override
  public void scanTable(ScanTableRequest request, StreamObserver<ItemPage> call) {
    readPage(
        new Call<>(request, call),
        request.getLimit(),
        request.getProjectionList(),
        limit -> TableRequests.of(request.toBuilder().setLimit(limit).build()));
  }

  /**
   * Small values take several times the room in a message that they do in the core. A page that has
   * outgrown a message cannot be cut, for want of a cursor, so a shorter one is read. Any one item
   * fits.
   */
  private static void readPage(
      Call<ItemPage> call,
      int limit,
      List<AttributePath> parts,
      IntFunction<TableRequest> request) {
    call.read(
        () -> request.apply(limit),
        parts,
        TableOutcome.Page.class,
        (outcome, projection) -> {
          ItemPage page = TableResponses.of(outcome, projection);
          if (page.getSerializedSize() > Limits.MAX_MESSAGE_BYTES && page.getItemsCount() > 1) {
            readPage(call, page.getItemsCount() / 2, parts, request);
          } else {
            call.caller.answerRead(page);
          }
        });
  }

  private record Gets(Map<Integer, TableRequest> requests, UnaryOperator<Item> projection) {}

  private record Read(TableRequest request, UnaryOperator<Item> projection) {}

  /** A unary call, or an operation of a pipeline. */
  private final class Call<R extends Message> {
    final Caller<R> caller;
    private final boolean hasRoom;

    Call(Message request, StreamObserver<R> call) {
      this(request, Caller.of(call));
    }

    Call(Message request, Caller<R> caller) {
      this.caller = caller;
      hasRoom = caller.reserveDecoded(request);
    }

    <O extends TableOutcome> void serve(
        Supplier<TableRequest> decode, Class<O> success, Function<O, R> response) {
      enter(
          decode,
          (node, request) ->
              execute(node, request, success, outcome -> caller.answer(response.apply(outcome))));
    }

    /** Hands over the projection too, which is checked before anything is read. */
    <O extends TableOutcome> void read(
        Supplier<TableRequest> decode,
        List<AttributePath> parts,
        Class<O> success,
        BiConsumer<O, UnaryOperator<Item>> then) {
      enter(
          () -> new Read(decode.get(), Expressions.projection(parts)),
          (node, read) ->
              execute(
                  node,
                  read.request(),
                  success,
                  outcome -> then.accept(outcome, read.projection())));
    }

    /** Carries the request out, and ends the call unless it succeeds. */
    private <O extends TableOutcome> void execute(
        GuardedNode node, TableRequest request, Class<O> success, Consumer<O> then) {
      if (request instanceof TableRequest.OfItem ofItem) {
        caller.concerns(ofItem);
      }
      node.execute(
          request,
          caller.timeLeft(),
          outcome -> {
            if (success.isInstance(outcome)) {
              then.accept(success.cast(outcome));
            } else if (outcome instanceof TableOutcome.Mismatch mismatch) {
              caller.fail(Mismatches.ofItem(mismatch.present(), caller::maySend));
            } else {
              caller.fail(TableResponses.failure(request, outcome));
            }
          });
    }

    <T> void enter(Supplier<T> decode, BiConsumer<GuardedNode, T> work) {
      if (hasRoom) {
        gateway.enter(caller, decode, work);
      } else {
        caller.fail(Refusal.overload(CallBudget.TOO_MUCH));
      }
    }
  }
}

package chord.adapter.grpc.service;

import chord.adapter.access.RingLayout;
import chord.adapter.grpc.codec.FailureCodec;
import chord.adapter.grpc.flow.Caller;
import chord.adapter.grpc.flow.Gateway;
import chord.adapter.grpc.flow.ServerPipeline;
import chord.adapter.grpc.flow.Stopwatch;
import chord.adapter.grpc.table.TablesService;
import chord.adapter.loop.Loop;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.replication.Key;
import chord.core.ring.state.Neighbours;
import chord.core.table.ItemPlace;
import chord.core.table.TableRequest;
import chord.proto.Refusal;
import chord.proto.v1.AlwaysWritableGrpc;
import chord.proto.v1.Answer;
import chord.proto.v1.AnswerFrame;
import chord.proto.v1.ApWriteResponse;
import chord.proto.v1.DeleteItemRequest;
import chord.proto.v1.Failure;
import chord.proto.v1.GetItemRequest;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.Operation;
import chord.proto.v1.OperationFrame;
import chord.proto.v1.Partitioning;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.Route;
import chord.proto.v1.TablesGrpc;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactionsGrpc;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Keeps the open pipelines, and serves their operations with the code of the unary calls. */
public final class Pipelines {
  private static final int MAX_PIPELINES = 1024;

  private final Gateway gateway;
  private final TablesService tables;
  private final TransactionsService transactions;
  private final AlwaysWritableService ap;
  private final Loop loop;
  private final Set<ServerPipeline> open = new HashSet<>();
  private Stopwatch stopwatch = Stopwatch.NONE;

  public Pipelines(
      Gateway gateway,
      TablesService tables,
      TransactionsService transactions,
      AlwaysWritableService ap,
      Loop loop) {
    this.tables = tables;
    this.ap = ap;
    this.transactions = transactions;
    this.gateway = gateway;
    this.loop = loop;
  }

  public void timeWith(Stopwatch other) {
    stopwatch = other;
  }

  StreamObserver<OperationFrame> accept(
      ServerCallStreamObserver<AnswerFrame> call, KeyValueService keys) {
    ServerPipeline pipeline =
        new ServerPipeline(call, loop, (from, asked) -> serve(keys, from, asked), open::remove);
    gateway.enter(
        pipeline::refuse,
        Optional.empty(),
        node -> {
          if (open.size() < MAX_PIPELINES && pipeline.start()) {
            open.add(pipeline);
          } else {
            pipeline.refuse(Refusal.overload("there is no room for another pipeline"));
          }
        });
    return pipeline;
  }

  public void goAway() {
    List.copyOf(open).forEach(ServerPipeline::goAway);
  }

  public void dismissRemovedUsers() {
    List.copyOf(open).forEach(ServerPipeline::dismissIfRemoved);
  }

  private void serve(KeyValueService keys, ServerPipeline from, Operation asked) {
    switch (asked.getRequestCase()) {
      case GET ->
          keys.get(
              asked.getGet(),
              new PipedCaller<>(from, asked, KeyValueGrpc.getGetMethod(), Answer.Builder::setGet));
      case PUT ->
          keys.put(
              asked.getPut(),
              new PipedCaller<>(from, asked, KeyValueGrpc.getPutMethod(), Answer.Builder::setPut));
      case DELETE ->
          keys.delete(
              asked.getDelete(),
              new PipedCaller<>(
                  from, asked, KeyValueGrpc.getDeleteMethod(), Answer.Builder::setDelete));
      case INCREMENT ->
          keys.increment(
              asked.getIncrement(),
              new PipedCaller<>(
                  from, asked, KeyValueGrpc.getIncrementMethod(), Answer.Builder::setIncrement));
      case TOUCH ->
          keys.touch(
              asked.getTouch(),
              new PipedCaller<>(
                  from, asked, KeyValueGrpc.getTouchMethod(), Answer.Builder::setTouch));
      case TRANSACT ->
          new PipedCaller<>(
                  from,
                  asked,
                  TransactionsGrpc.getTransactMethod(),
                  (answer, response) -> answer.setTransact(response.toByteString()))
              .parse(TransactRequest.parser(), asked.getTransact(), transactions::transact);
      case GET_ITEM ->
          new PipedCaller<>(
                  from,
                  asked,
                  TablesGrpc.getGetItemMethod(),
                  (answer, item) -> answer.setGetItem(item.toByteString()))
              .parse(GetItemRequest.parser(), asked.getGetItem(), tables::get);
      case PUT_ITEM ->
          new PipedCaller<>(from, asked, TablesGrpc.getPutItemMethod(), Answer.Builder::setPut)
              .parse(PutItemRequest.parser(), asked.getPutItem(), tables::put);
      case DELETE_ITEM ->
          new PipedCaller<>(
                  from, asked, TablesGrpc.getDeleteItemMethod(), Answer.Builder::setDelete)
              .parse(DeleteItemRequest.parser(), asked.getDeleteItem(), tables::delete);
      case AP_GET ->
          ap.get(
              asked.getApGet(),
              new PipedCaller<>(
                  from, asked, AlwaysWritableGrpc.getApGetMethod(), Answer.Builder::setApGet));
      case AP_PUT ->
          ap.put(asked.getApPut(), apWriter(from, asked, AlwaysWritableGrpc.getApPutMethod()));
      case AP_DELETE ->
          ap.delete(
              asked.getApDelete(), apWriter(from, asked, AlwaysWritableGrpc.getApDeleteMethod()));
      case AP_RESTORE ->
          ap.restore(
              asked.getApRestore(), apWriter(from, asked, AlwaysWritableGrpc.getApRestoreMethod()));
      case PING -> from.send(Answer.newBuilder().setId(asked.getId()).build());
      case REQUEST_NOT_SET ->
          from.send(
              Answer.newBuilder()
                  .setId(asked.getId())
                  .setFailure(FailureCodec.refusal(Status.INVALID_ARGUMENT, "unknown operation"))
                  .build());
    }
  }

  private Caller<ApWriteResponse> apWriter(
      ServerPipeline from, Operation asked, MethodDescriptor<?, ApWriteResponse> method) {
    return new PipedCaller<>(from, asked, method, Answer.Builder::setApWrite);
  }

  private static long top64(Point point) {
    return (long) point.high() << 32 | point.middle() >>> 32;
  }

  /** One operation, from its arrival to its answer. */
  private final class PipedCaller<R extends Message> extends Caller<R> {
    private final ServerPipeline pipeline;
    private final MethodDescriptor<?, R> method;
    private final BiConsumer<Answer.Builder, R> setResponse;
    private final Answer.Builder answer;
    private final boolean routeWanted;
    private final long began = loop.nanoTime();
    private @Nullable Point point;
    private @Nullable ItemPlace place;

    PipedCaller(
        ServerPipeline pipeline,
        Operation asked,
        MethodDescriptor<?, R> method,
        BiConsumer<Answer.Builder, R> setResponse) {
      super(pipeline, Gateway.timeLeft(asked));
      this.pipeline = pipeline;
      this.method = method;
      this.setResponse = setResponse;
      this.answer = Answer.newBuilder().setId(asked.getId());
      this.routeWanted = asked.getWantRoute();
    }

    @Override
    public void concerns(Key key) {
      point = key.point();
    }

    @Override
    public void concerns(TableRequest.OfItem request) {
      place = node().placeOf(request);
      point = place == null ? null : place.point();
    }

    @Override
    public void answer(R response) {
      setResponse.accept(answer, response);
      end(Status.Code.OK);
    }

    @Override
    public void fail(Failure failure) {
      answer.setFailure(failure);
      end(Status.fromCodeValue(failure.getCode()).getCode());
    }

    private void end(Status.Code code) {
      if (gateway.isOpen() && point != null) {
        addRoute(node().ring(), point);
      }
      release();
      pipeline.send(answer.build());
      stopwatch.record(method, code, System.nanoTime() - began);
    }

    private void addRoute(RingLayout ring, Point asked) {
      Neighbours known = ring.ownerOf(asked);
      if (known == null) {
        return;
      }
      Peer owner = known.position().peer();
      if (routeWanted || !owner.is(ring.self())) {
        answer.setRoute(
            Route.newBuilder()
                .setAfter(top64(known.predecessor().point()))
                .setLast(top64(known.position().point()))
                .setNode(owner.id().bits())
                .setAddress(owner.address()));
        if (place != null) {
          answer.setPartitioning(
              Partitioning.newBuilder()
                  .setTable(place.table())
                  .setAttribute(place.attribute())
                  .setPrefix(ByteString.copyFrom(place.prefix().unwrap())));
        }
      }
    }
  }
}

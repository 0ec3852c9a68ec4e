package chord.adapter.grpc.service;

import static chord.adapter.grpc.codec.KeyCodec.bytes;
import static chord.adapter.grpc.codec.KeyCodec.key;
import static chord.adapter.grpc.codec.KeyCodec.read;
import static chord.adapter.grpc.flow.Gateway.checkKnown;
import static java.util.Objects.requireNonNull;

import chord.adapter.access.GuardedNode;
import chord.adapter.grpc.codec.FailureCodec;
import chord.adapter.grpc.codec.KeyCodec;
import chord.adapter.grpc.codec.ScanPages;
import chord.adapter.grpc.flow.BatchGet;
import chord.adapter.grpc.flow.Caller;
import chord.adapter.grpc.flow.Gateway;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.NameSpan;
import chord.core.replication.Stamp;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.AnswerFrame;
import chord.proto.v1.BatchGetRequest;
import chord.proto.v1.BatchGetResponse;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.Entry;
import chord.proto.v1.Failure;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.GetResult;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.IncrementResponse;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.ListKeysRequest;
import chord.proto.v1.ListKeysResponse;
import chord.proto.v1.OperationFrame;
import chord.proto.v1.PutRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.ScanRequest;
import chord.proto.v1.ScanResponse;
import chord.proto.v1.TouchRequest;
import chord.proto.v1.TouchResponse;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads and writes keys: turns requests into the core's commands, and outcomes into responses. */
public final class KeyValueService extends KeyValueGrpc.KeyValueImplBase {
  private final Gateway gateway;
  private final Pipelines pipelines;

  public KeyValueService(Gateway gateway, Pipelines pipelines) {
    this.gateway = gateway;
    this.pipelines = pipelines;
  }

  @Override
  public void get(GetRequest request, StreamObserver<GetResponse> call) {
    get(request, Caller.of(call));
  }

  void get(GetRequest request, Caller<GetResponse> caller) {
    serve(
        caller,
        Limits.checkKey(request.getKey())
            .or(() -> checkKnown(request.getConsistency(), "consistency")),
        () -> read(request.getKey(), request.getConsistency()),
        CommandOutcome.Found.class,
        KeyCodec::response);
  }

  @Override
  public void put(PutRequest request, StreamObserver<PutResponse> call) {
    put(request, Caller.of(call));
  }

  void put(PutRequest request, Caller<PutResponse> caller) {
    serve(
        caller,
        Limits.checkPut(request).or(() -> checkKnown(request.getOrigin(), "origin")),
        () -> new Command.Update(key(request.getKey()), value(request), condition(request)),
        CommandOutcome.Written.class,
        written -> PutResponse.newBuilder().setVersion(written.version().bits()).build());
  }

  @Override
  public void delete(DeleteRequest request, StreamObserver<DeleteResponse> call) {
    delete(request, Caller.of(call));
  }

  void delete(DeleteRequest request, Caller<DeleteResponse> caller) {
    Condition condition =
        request.hasIfVersion() ? ifVersion(request.getIfVersion()) : Condition.ALWAYS;
    serve(
        caller,
        Limits.checkKey(request.getKey()),
        () -> new Command.Update(key(request.getKey()), null, condition),
        CommandOutcome.Written.class,
        written -> DeleteResponse.getDefaultInstance());
  }

  @Override
  public void increment(IncrementRequest request, StreamObserver<IncrementResponse> call) {
    increment(request, Caller.of(call));
  }

  void increment(IncrementRequest request, Caller<IncrementResponse> caller) {
    serve(
        caller,
        Limits.checkIncrement(request),
        () -> KeyCodec.increment(request),
        CommandOutcome.Edited.class,
        KeyCodec::incremented);
  }

  @Override
  public void touch(TouchRequest request, StreamObserver<TouchResponse> call) {
    touch(request, Caller.of(call));
  }

  void touch(TouchRequest request, Caller<TouchResponse> caller) {
    serve(
        caller,
        Limits.checkTouch(request),
        () -> KeyCodec.touch(request),
        CommandOutcome.Edited.class,
        KeyCodec::touched);
  }

  @Override
  public void batchGet(BatchGetRequest request, StreamObserver<BatchGetResponse> call) {
    Optional<String> brokenRule =
        Limits.checkKeys(request.getKeysList())
            .or(() -> checkKnown(request.getConsistency(), "consistency"));
    gateway.enter(call, brokenRule, node -> getAll(node, request, call));
  }

  private void getAll(
      GuardedNode node, BatchGetRequest request, StreamObserver<BatchGetResponse> call) {
    List<Command> gets =
        request.getKeysList().stream().map(key -> read(key, request.getConsistency())).toList();
    Consumer<Failure> refuse = failure -> call.onError(Refusal.toError(failure));
    if (!Gateway.allowsAll(gets, node::check, refuse)) {
      return;
    }
    BatchGet.Reader<GetResult> reader =
        (index, timeout, recipient, done) ->
            node.execute(
                gets.get(index),
                timeout,
                recipient,
                outcome ->
                    done.accept(
                        outcome instanceof CommandOutcome.Overloaded
                            ? null
                            : KeyCodec.result(outcome)));
    new BatchGet<>(
            gateway,
            request.getKeysCount(),
            GetResult.newBuilder().setDeferred(true).build(),
            reader,
            results ->
                Gateway.answer(call, BatchGetResponse.newBuilder().addAllResults(results).build()),
            refuse)
        .run();
  }

  @Override
  public void batchPut(BatchPutRequest request, StreamObserver<BatchPutResponse> call) {
    List<Entry> entries = request.getEntriesList();
    Optional<String> brokenRule = Limits.checkBatch(entries);
    for (Entry entry : entries) {
      brokenRule = brokenRule.or(() -> checkKnown(entry.getOrigin(), "origin"));
    }
    gateway.enter(call, brokenRule, node -> putAll(node, entries, call));
  }

  @Override
  public void scan(ScanRequest request, StreamObserver<ScanResponse> call) {
    Optional<Key> from = ScanPages.start(request.getCursor());
    serve(
        Caller.of(call),
        from.isEmpty()
            ? Optional.of("the cursor is not one that a scan gave")
            : Limits.checkPrefix(request.getPrefix()),
        () -> new Command.ListFrom(from.orElseThrow(), bytes(request.getPrefix())),
        CommandOutcome.Listing.class,
        ScanPages::response);
  }

  @Override
  public void listKeys(ListKeysRequest request, StreamObserver<ListKeysResponse> call) {
    Caller<ListKeysResponse> caller = Caller.of(call);
    NameSpan span =
        new NameSpan(
            bytes(request.getPrefix()), bytes(request.getStartAfter()), null, request.getLimit());
    Consumer<CommandOutcome> answer =
        outcome -> {
          if (outcome instanceof CommandOutcome.Names page) {
            caller.answerRead(ScanPages.response(page));
          } else {
            caller.fail(FailureCodec.failureOf(outcome));
          }
        };
    gateway.enter(
        caller, Limits.checkListing(request), node -> node.list(span, caller.timeLeft(), answer));
  }

  @Override
  public StreamObserver<OperationFrame> pipeline(StreamObserver<AnswerFrame> call) {
    return pipelines.accept((ServerCallStreamObserver<AnswerFrame>) call, this);
  }

  /**
   * Commands in flight together have no order, so only the last entry for each key is written, and
   * the entries that it overwrites share its result.
   */
  private void putAll(
      GuardedNode node, List<Entry> entries, StreamObserver<BatchPutResponse> call) {
    Map<ByteString, Command> puts = new HashMap<>();
    entries.forEach(entry -> puts.put(entry.getKey(), KeyCodec.put(entry)));
    if (!Gateway.allowsAll(puts.values(), node::check, why -> call.onError(Refusal.toError(why)))) {
      return;
    }
    gateway.<ByteString, Command, CommandOutcome>writeAll(
        puts,
        node::execute,
        CommandOutcome.Overloaded.class,
        outcomes -> {
          BatchPutResponse.Builder response = BatchPutResponse.newBuilder();
          for (Entry entry : entries) {
            response.addResults(KeyCodec.putResult(requireNonNull(outcomes.get(entry.getKey()))));
          }
          Gateway.answer(call, response.build());
        });
  }

  private <O extends CommandOutcome, R extends Message> void serve(
      Caller<R> caller,
      Optional<String> brokenRule,
      Supplier<Command> command,
      Class<O> success,
      Function<O, R> response) {
    gateway.enter(
        caller,
        brokenRule,
        node -> Gateway.execute(node, command.get(), caller.timeLeft(), caller, success, response));
  }

  private static Value value(PutRequest request) {
    return new Value(
        bytes(request.getValue()),
        request.getFlags(),
        request.getOriginValue(),
        request.hasTtlMillis() ? Ttl.ofMillis(request.getTtlMillis()) : Value.FOREVER);
  }

  private static Condition condition(PutRequest request) {
    if (request.hasIfVersion()) {
      return ifVersion(request.getIfVersion());
    }
    return request.getIfAbsent() ? new Condition.IfAbsent() : Condition.ALWAYS;
  }

  private static Condition ifVersion(long version) {
    return new Condition.IfVersion(new Stamp(version));
  }
}

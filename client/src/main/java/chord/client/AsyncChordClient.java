package chord.client;

import static chord.client.ClientRequest.Kind.REPEATABLE;
import static chord.client.ClientRequest.Kind.WRITE;

import chord.client.ClientRequest.Piped;
import chord.proto.Limits;
import chord.proto.v1.AdminGrpc;
import chord.proto.v1.BatchGetRequest;
import chord.proto.v1.BatchGetResponse;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.DescribeRequest;
import chord.proto.v1.DescribeResponse;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.IncrementResponse;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.LeaveRequest;
import chord.proto.v1.LeaveResponse;
import chord.proto.v1.ListKeysRequest;
import chord.proto.v1.ListKeysResponse;
import chord.proto.v1.LookupRequest;
import chord.proto.v1.LookupResponse;
import chord.proto.v1.PutRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.RecoverRequest;
import chord.proto.v1.RecoverResponse;
import chord.proto.v1.RingGrpc;
import chord.proto.v1.ScanRequest;
import chord.proto.v1.ScanResponse;
import chord.proto.v1.SetReplicasRequest;
import chord.proto.v1.SetReplicasResponse;
import chord.proto.v1.StatusRequest;
import chord.proto.v1.StatusResponse;
import chord.proto.v1.TopRequest;
import chord.proto.v1.TopResponse;
import chord.proto.v1.TouchRequest;
import chord.proto.v1.TouchResponse;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactResponse;
import chord.proto.v1.UsageGrpc;
import chord.proto.v1.WatchRequest;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The calls of {@link ChordClient}, without blocking.
 *
 * <p>Every future completes normally within the timeout. Calls in flight together may take effect
 * in any order, and cancelling a future does not undo its write.
 *
 * <p>Futures complete on the client's one I/O thread. A continuation may start more calls, but must
 * not block: give one that does an executor, as with {@code thenApplyAsync}.
 */
public final class AsyncChordClient {
  private static final Piped<GetRequest, GetResponse> GET =
      new Piped<>(GetRequest::getKey, (to, get) -> to.setGet(get), answer -> answer.getGet());
  private static final Piped<PutRequest, PutResponse> PUT =
      new Piped<>(PutRequest::getKey, (to, put) -> to.setPut(put), answer -> answer.getPut());
  private static final Piped<DeleteRequest, DeleteResponse> DELETE =
      new Piped<>(
          DeleteRequest::getKey,
          (to, delete) -> to.setDelete(delete),
          answer -> answer.getDelete());
  private static final Piped<IncrementRequest, IncrementResponse> INCREMENT =
      new Piped<>(
          IncrementRequest::getKey,
          (to, increment) -> to.setIncrement(increment),
          answer -> answer.getIncrement());
  private static final Piped<TouchRequest, TouchResponse> TOUCH =
      new Piped<>(
          TouchRequest::getKey, (to, touch) -> to.setTouch(touch), answer -> answer.getTouch());

  private final ClientSettings settings;
  private final ClientLoop loop;
  private final NodeChannels peers;
  private final WatchStream watches;

  AsyncChordClient(ClientSettings settings, ClientLoop loop, NodeChannels peers) {
    this.settings = settings;
    this.loop = loop;
    this.peers = peers;
    this.watches = new WatchStream(peers, loop);
  }

  /** The calls of {@link ChordClient#tables}, without blocking. */
  public AsyncTables tables() {
    return new AsyncTables(this, peers.items());
  }

  /** The calls of {@link ChordClient#alwaysWritable}, without blocking. */
  public AsyncAlwaysWritable alwaysWritable() {
    return new AsyncAlwaysWritable(this);
  }

  public CompletableFuture<Outcome<GetResponse>> get(GetRequest request) {
    return call(
        new ClientRequest<>(REPEATABLE, KeyValueGrpc.getGetMethod(), request, GET),
        Limits.checkKey(request.getKey()));
  }

  public CompletableFuture<Outcome<PutResponse>> put(PutRequest request) {
    return call(
        new ClientRequest<>(WRITE, KeyValueGrpc.getPutMethod(), request, PUT),
        Limits.checkPut(request));
  }

  public CompletableFuture<Outcome<DeleteResponse>> delete(DeleteRequest request) {
    return call(
        new ClientRequest<>(WRITE, KeyValueGrpc.getDeleteMethod(), request, DELETE),
        Limits.checkKey(request.getKey()));
  }

  public CompletableFuture<Outcome<IncrementResponse>> increment(IncrementRequest request) {
    return call(
        new ClientRequest<>(WRITE, KeyValueGrpc.getIncrementMethod(), request, INCREMENT),
        Limits.checkIncrement(request));
  }

  public CompletableFuture<Outcome<TouchResponse>> touch(TouchRequest request) {
    return call(
        new ClientRequest<>(WRITE, KeyValueGrpc.getTouchMethod(), request, TOUCH),
        Limits.checkTouch(request));
  }

  public CompletableFuture<Outcome<TransactResponse>> transact(Transaction transaction) {
    return transact(transaction.toRequest());
  }

  public CompletableFuture<Outcome<TransactResponse>> transact(TransactRequest request) {
    return TransactCall.start(request, peers, loop, settings.timeout());
  }

  /**
   * {@link ChordClient#atomically} with a function that must not block. The future fails if the
   * function does on a consistent view, and its retries may outlast the timeout by one run.
   */
  public <T> CompletableFuture<Outcome<T>> atomically(
      Function<AsyncOptimisticTransaction, CompletionStage<T>> function) {
    return retries().runAsync(function);
  }

  ConflictRetries retries() {
    return new ConflictRetries(this, loop, settings.timeout());
  }

  public CompletableFuture<Outcome<BatchGetResponse>> batchGet(BatchGetRequest request) {
    return call(
        REPEATABLE,
        KeyValueGrpc.getBatchGetMethod(),
        request,
        Limits.checkKeys(request.getKeysList()));
  }

  public CompletableFuture<Outcome<BatchPutResponse>> batchPut(BatchPutRequest request) {
    return call(
        WRITE,
        KeyValueGrpc.getBatchPutMethod(),
        request,
        Limits.checkBatch(request.getEntriesList()));
  }

  public CompletableFuture<Outcome<ScanResponse>> scan(ScanRequest request) {
    return call(
        REPEATABLE, KeyValueGrpc.getScanMethod(), request, Limits.checkPrefix(request.getPrefix()));
  }

  public CompletableFuture<Outcome<ListKeysResponse>> listKeys(ListKeysRequest request) {
    return call(
        REPEATABLE, KeyValueGrpc.getListKeysMethod(), request, Limits.checkListing(request));
  }

  /** Watches a key. The listener runs on the client's I/O thread, and must not block. */
  public WatchHandle watch(ByteString key, Consumer<WatchEvent> listener) {
    return newWatch(WatchRequest.newBuilder().setKey(key).build(), listener).start();
  }

  public CompletableFuture<Outcome<LookupResponse>> lookup(LookupRequest request) {
    return call(REPEATABLE, RingGrpc.getLookupMethod(), request, Limits.checkKey(request.getKey()));
  }

  public CompletableFuture<Outcome<StatusResponse>> status() {
    return read(RingGrpc.getStatusMethod(), StatusRequest.getDefaultInstance());
  }

  public CompletableFuture<Outcome<DescribeResponse>> describe() {
    return read(RingGrpc.getDescribeMethod(), DescribeRequest.getDefaultInstance());
  }

  public CompletableFuture<Outcome<TopResponse>> top(int limit) {
    return read(UsageGrpc.getTopMethod(), TopRequest.newBuilder().setLimit(limit).build());
  }

  public CompletableFuture<Outcome<LeaveResponse>> leave() {
    return call(
        REPEATABLE,
        AdminGrpc.getLeaveMethod(),
        LeaveRequest.getDefaultInstance(),
        Optional.of("leave acts on one node, so give exactly one peer")
            .filter(rule -> settings.peers().size() > 1));
  }

  /** Once confirmed, it is bound by a day rather than by the timeout. */
  public CompletableFuture<Outcome<RecoverResponse>> recover(RecoverRequest request) {
    Duration timeout = request.getConfirmed() ? Duration.ofDays(1) : settings.timeout();
    // Two nodes that recover at once would interrupt each other.
    ClientRequest.Kind kind = request.getConfirmed() ? WRITE : REPEATABLE;
    var call = new ClientRequest<>(kind, AdminGrpc.getRecoverMethod(), request, null);
    return new Failover<>(peers, loop, call, timeout).start();
  }

  public CompletableFuture<Outcome<SetReplicasResponse>> setReplicas(int replicas) {
    var request = SetReplicasRequest.newBuilder().setReplicas(replicas).build();
    return call(WRITE, AdminGrpc.getSetReplicasMethod(), request, Optional.empty());
  }

  ClientWatch newWatch(WatchRequest target, Consumer<WatchEvent> listener) {
    return new ClientWatch(watches, loop, target, listener);
  }

  <Q extends Message, R> CompletableFuture<Outcome<R>> read(
      MethodDescriptor<Q, R> method, Q request) {
    return call(REPEATABLE, method, request, Optional.empty());
  }

  <Q extends Message, R> CompletableFuture<Outcome<R>> call(
      ClientRequest.Kind kind,
      MethodDescriptor<Q, R> method,
      Q request,
      Optional<String> brokenRule) {
    return call(new ClientRequest<>(kind, method, request, null), brokenRule);
  }

  <R> CompletableFuture<Outcome<R>> call(ClientRequest<?, R> request, Optional<String> brokenRule) {
    return brokenRule.isPresent()
        ? CompletableFuture.completedFuture(new Outcome.Invalid<>(brokenRule.get()))
        : new Failover<>(peers, loop, request, settings.timeout()).start();
  }
}

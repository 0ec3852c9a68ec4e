package chord.client;

import static chord.client.Failover.Kind.REPEATABLE;
import static chord.client.Failover.Kind.WRITE;

import chord.proto.Limits;
import chord.proto.v1.AdminGrpc;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.DescribeRequest;
import chord.proto.v1.DescribeResponse;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.LeaveRequest;
import chord.proto.v1.LeaveResponse;
import chord.proto.v1.LookupRequest;
import chord.proto.v1.LookupResponse;
import chord.proto.v1.PutRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.RecoverRequest;
import chord.proto.v1.RecoverResponse;
import chord.proto.v1.RingGrpc;
import chord.proto.v1.ScanRequest;
import chord.proto.v1.ScanResponse;
import chord.proto.v1.StatusRequest;
import chord.proto.v1.StatusResponse;
import io.grpc.Deadline;
import io.grpc.MethodDescriptor;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * The calls of {@link ChordClient}, without blocking.
 *
 * <p>Every future completes normally within the timeout. Calls in flight together may take effect
 * in any order, and cancelling a future does not undo its write.
 */
public final class AsyncChordClient {
  private final Peers peers;

  AsyncChordClient(Peers peers) {
    this.peers = peers;
  }

  public CompletableFuture<Outcome<GetResponse>> get(GetRequest request) {
    return call(
        REPEATABLE, KeyValueGrpc.getGetMethod(), request, Limits.checkKey(request.getKey()));
  }

  public CompletableFuture<Outcome<PutResponse>> put(PutRequest request) {
    return call(WRITE, KeyValueGrpc.getPutMethod(), request, Limits.checkPut(request));
  }

  public CompletableFuture<Outcome<DeleteResponse>> delete(DeleteRequest request) {
    return call(WRITE, KeyValueGrpc.getDeleteMethod(), request, Limits.checkKey(request.getKey()));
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

  public CompletableFuture<Outcome<LookupResponse>> lookup(LookupRequest request) {
    return call(REPEATABLE, RingGrpc.getLookupMethod(), request, Limits.checkKey(request.getKey()));
  }

  public CompletableFuture<Outcome<StatusResponse>> status() {
    return call(
        REPEATABLE,
        RingGrpc.getStatusMethod(),
        StatusRequest.getDefaultInstance(),
        Optional.empty());
  }

  public CompletableFuture<Outcome<DescribeResponse>> describe() {
    return call(
        REPEATABLE,
        RingGrpc.getDescribeMethod(),
        DescribeRequest.getDefaultInstance(),
        Optional.empty());
  }

  public CompletableFuture<Outcome<LeaveResponse>> leave() {
    return call(
        REPEATABLE,
        AdminGrpc.getLeaveMethod(),
        LeaveRequest.getDefaultInstance(),
        Optional.of("leave acts on one node, so give exactly one peer")
            .filter(rule -> peers.size() > 1));
  }

  /** Once confirmed, it is bound by a day rather than by the timeout. */
  public CompletableFuture<Outcome<RecoverResponse>> recover(RecoverRequest request) {
    Deadline deadline =
        request.getConfirmed() ? Deadline.after(1, TimeUnit.DAYS) : peers.newDeadline();
    // Two nodes that recover at once would interrupt each other.
    Failover.Kind kind = request.getConfirmed() ? WRITE : REPEATABLE;
    return new Failover<>(peers, kind, AdminGrpc.getRecoverMethod(), request, deadline).start();
  }

  private <Q, R> CompletableFuture<Outcome<R>> call(
      Failover.Kind kind, MethodDescriptor<Q, R> method, Q request, Optional<String> brokenRule) {
    return brokenRule.isPresent()
        ? CompletableFuture.completedFuture(new Outcome.Invalid<>(brokenRule.get()))
        : new Failover<>(peers, kind, method, request, peers.newDeadline()).start();
  }
}

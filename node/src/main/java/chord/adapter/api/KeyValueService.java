package chord.adapter.api;

import static chord.adapter.api.Gateway.checkKnown;
import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.Outcome;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.proto.Limits;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.Consistency;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.PutRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.ScanRequest;
import chord.proto.v1.ScanResponse;
import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import io.grpc.stub.StreamObserver;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads and writes keys. */
final class KeyValueService extends KeyValueGrpc.KeyValueImplBase {
  private final Gateway gateway;

  KeyValueService(Gateway gateway) {
    this.gateway = gateway;
  }

  @Override
  public void get(GetRequest request, StreamObserver<GetResponse> call) {
    serve(
        call,
        Limits.checkKey(request.getKey())
            .or(() -> checkKnown(request.getConsistency(), "consistency")),
        () ->
            request.getConsistency() == Consistency.CONSISTENCY_EVENTUAL
                ? new Command.GetEventual(key(request.getKey()))
                : new Command.Get(key(request.getKey())),
        Outcome.Found.class,
        found ->
            GetResponse.newBuilder()
                .setValue(unsafeWrap(found.value().bytes().unwrap()))
                .setVersion(found.version().bits())
                .setExpiresAtMillis(found.value().expiresAt())
                .build());
  }

  @Override
  public void put(PutRequest request, StreamObserver<PutResponse> call) {
    serve(
        call,
        Limits.checkPut(request).or(() -> checkKnown(request.getOrigin(), "origin")),
        () ->
            new Command.Update(
                key(request.getKey()),
                new Value(
                    bytes(request.getValue()),
                    request.getFlags(),
                    request.getOriginValue(),
                    request.hasTtlMillis()
                        ? gateway.wallMillis() + request.getTtlMillis()
                        : Value.FOREVER),
                condition(request)),
        Outcome.Written.class,
        written -> PutResponse.newBuilder().setVersion(written.version().bits()).build());
  }

  @Override
  public void delete(DeleteRequest request, StreamObserver<DeleteResponse> call) {
    Condition condition =
        request.hasIfVersion() ? ifVersion(request.getIfVersion()) : Condition.ALWAYS;
    serve(
        call,
        Limits.checkKey(request.getKey()),
        () -> new Command.Update(key(request.getKey()), null, condition),
        Outcome.Written.class,
        written -> DeleteResponse.getDefaultInstance());
  }

  @Override
  public void batchPut(BatchPutRequest request, StreamObserver<BatchPutResponse> call) {
    BatchPut batch = new BatchPut(request.getEntriesList(), call);
    gateway.enter(call, batch.brokenRule(), batch::start);
  }

  @Override
  public void scan(ScanRequest request, StreamObserver<ScanResponse> call) {
    Optional<Key> from = Pages.start(request.getCursor());
    serve(
        call,
        from.isEmpty()
            ? Optional.of("the cursor is not one that a scan gave")
            : Limits.checkPrefix(request.getPrefix()),
        () -> new Command.ListFrom(from.orElseThrow(), bytes(request.getPrefix())),
        Outcome.Listing.class,
        Pages::response);
  }

  static Key key(ByteString name) {
    return Key.plain(bytes(name));
  }

  static Bytes bytes(ByteString bytes) {
    return Bytes.wrap(bytes.toByteArray());
  }

  private <O extends Outcome, R extends Message> void serve(
      StreamObserver<R> call,
      Optional<String> brokenRule,
      Supplier<Command> command,
      Class<O> success,
      Function<O, R> response) {
    gateway.enter(
        call,
        brokenRule,
        node -> Gateway.execute(node, command.get(), Gateway.timeLeft(), call, success, response));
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

package chord.client;

import chord.client.ClientRequest.Kind;
import chord.client.ClientRequest.Piped;
import chord.proto.Limits;
import chord.proto.Operations;
import chord.proto.Refusal;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactResponse;
import chord.proto.v1.TransactionOperation;
import chord.proto.v1.TransactionsGrpc;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;

/** Checks a transaction, gives it a token if it writes, and sends it. */
final class TransactCall {
  /** Half of the ten minutes for which a token is kept: a repeat must not find it forgotten. */
  private static final Duration LONGEST = Duration.ofMinutes(5);

  private static final Piped<TransactRequest, TransactResponse> PIPED =
      new Piped<>(
          TransactCall::routingKey,
          (to, request) -> to.setTransact(request.toByteString()),
          answer -> TransactResponse.parseFrom(answer.getTransact()));

  private TransactCall() {}

  static CompletableFuture<Outcome<TransactResponse>> start(
      TransactRequest request, NodeChannels peers, ClientLoop loop, Duration timeout) {
    boolean writes = Operations.writes(request);
    TransactRequest sent =
        writes && request.getToken().isEmpty()
            ? request.toBuilder().setToken(Operations.randomToken()).build()
            : request;
    Optional<Outcome<TransactResponse>> invalid = check(sent);
    if (invalid.isPresent()) {
      return CompletableFuture.completedFuture(invalid.get());
    }
    Kind kind = writes ? Kind.IDEMPOTENT_WRITE : Kind.REPEATABLE;
    var call = new ClientRequest<>(kind, TransactionsGrpc.getTransactMethod(), sent, PIPED);
    return new Failover<>(peers, loop, call, timeout.compareTo(LONGEST) < 0 ? timeout : LONGEST)
        .start();
  }

  private static Optional<Outcome<TransactResponse>> check(TransactRequest request) {
    Optional<String> broken = Operations.check(request);
    for (int i = 0; broken.isEmpty() && i < request.getOperationsCount(); i++) {
      TransactionOperation operation = request.getOperations(i);
      Optional<String> own = Operations.check(operation);
      if (own.isEmpty() && Operations.isOnItem(operation)) {
        own = TableRequestCheck.check(operation);
      }
      if (own.isPresent()) {
        return Optional.of(
            new Outcome.Invalid<>(Refusal.aboutOperation(i, own.get()), OptionalInt.of(i)));
      }
    }
    if (broken.isEmpty() && request.getSerializedSize() > Limits.MAX_MESSAGE_BYTES) {
      broken = Optional.of(Operations.TOO_LARGE);
    }
    return broken.map(Outcome.Invalid::new);
  }

  /** Only nodes know where an item lives, so a read of items alone goes to any of them. */
  private static ByteString routingKey(TransactRequest request) {
    ByteString home = Operations.home(request);
    return home.isEmpty() ? request.getOperations(0).toByteString() : home;
  }
}

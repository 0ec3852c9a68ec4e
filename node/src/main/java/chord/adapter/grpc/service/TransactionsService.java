package chord.adapter.grpc.service;

import chord.adapter.access.GuardedNode;
import chord.adapter.grpc.codec.FailureCodec;
import chord.adapter.grpc.codec.KeyCodec;
import chord.adapter.grpc.codec.TransactionRequests;
import chord.adapter.grpc.codec.TransactionResponses;
import chord.adapter.grpc.flow.CallBudget;
import chord.adapter.grpc.flow.Caller;
import chord.adapter.grpc.flow.Gateway;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.proto.Operations;
import chord.proto.Refusal;
import chord.proto.v1.OperationResult;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactResponse;
import chord.proto.v1.TransactionOperation;
import chord.proto.v1.TransactionsGrpc;
import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;

/** Carries out transactions, which come as calls of their own or in a pipeline. */
public final class TransactionsService extends TransactionsGrpc.TransactionsImplBase {
  private static final String RESULTS_TOO_LARGE =
      "the items take more than 4.5 MiB in a response; get fewer in one transaction";

  private final Gateway gateway;

  public TransactionsService(Gateway gateway) {
    this.gateway = gateway;
  }

  @Override
  public void transact(TransactRequest request, StreamObserver<TransactResponse> call) {
    transact(request, Caller.of(call));
  }

  void transact(TransactRequest request, Caller<TransactResponse> caller) {
    if (hasItems(request) && !caller.reserveDecoded(request)) {
      caller.fail(Refusal.overload(CallBudget.TOO_MUCH));
      return;
    }
    gateway.enter(
        caller,
        () -> TransactionRequests.of(request),
        (node, transaction) -> {
          ByteString home = Operations.home(request);
          if (!home.isEmpty()) {
            caller.concerns(KeyCodec.key(home));
          }
          execute(node, transaction, Operations.writes(request), caller);
        });
  }

  private static boolean hasItems(TransactRequest request) {
    for (TransactionOperation operation : request.getOperationsList()) {
      if (Operations.isOnItem(operation)) {
        return true;
      }
    }
    return false;
  }

  /** Holds no reference to the request's message, which may be far larger than the transaction. */
  private static void execute(
      GuardedNode node, Transaction transaction, boolean writes, Caller<TransactResponse> caller) {
    node.execute(
        transaction,
        caller.timeLeft(),
        caller,
        outcome -> {
          if (!(outcome instanceof Committed committed)) {
            caller.fail(TransactionResponses.failure(transaction, outcome, caller::maySend));
          } else if (writes) {
            answerWrite(transaction, committed, caller);
          } else {
            answerRead(transaction, committed, caller);
          }
        });
  }

  /**
   * What has been written must never be reported as refused. With no room for the results, a client
   * that gave a token can ask for them again, and any other gets the versions alone.
   */
  private static void answerWrite(
      Transaction transaction, Committed committed, Caller<TransactResponse> caller) {
    TransactResponse response =
        TransactionResponses.of(transaction, committed, TransactionResponses.MOST_BYTES);
    if (committed.fetchedBytes() == 0 || caller.maySend(response.getSerializedSize())) {
      caller.answer(response);
    } else if (transaction.token() != null) {
      caller.fail(FailureCodec.unknown("no room for the results; repeat with the same token"));
    } else {
      caller.answer(TransactionResponses.of(transaction, committed, 0));
    }
  }

  private static void answerRead(
      Transaction transaction, Committed committed, Caller<TransactResponse> caller) {
    TransactResponse response =
        TransactionResponses.of(transaction, committed, TransactionResponses.MOST_BYTES);
    if (response.getResultsList().stream().anyMatch(OperationResult::getLeftOut)) {
      caller.fail(FailureCodec.refusal(Status.INVALID_ARGUMENT, RESULTS_TOO_LARGE));
    } else {
      caller.answerRead(response);
    }
  }
}

package chord.adapter.grpc.service;

import chord.adapter.grpc.codec.FailureCodec;
import chord.adapter.grpc.codec.KeyCodec;
import chord.adapter.grpc.flow.CallBudget;
import chord.adapter.grpc.flow.Gateway;
import chord.core.node.Node;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Recipient;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.BatchGetRequest;
import chord.proto.v1.BatchGetResponse;
import chord.proto.v1.GetResult;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/**
 * One batch of gets. Nobody knows the size of a value before it is fetched, so only a few keys are
 * read at a time, and no more once the response is full.
 */
final class BatchGet {
  private static final int WINDOW = 32;

  /** The largest value fits, and the framing of every result still stays within a message. */
  private static final int MAX_BYTES = Limits.MAX_BATCH_BYTES;

  private static final GetResult DEFERRED = GetResult.newBuilder().setDeferred(true).build();

  /** A response of this size is not kept waiting for more while the node is short of room. */
  private static final int LARGE_BYTES = 64 << 10;

  private static final Duration WATCH_EVERY = Duration.ofMillis(20);

  private final Gateway gateway;
  private final BatchGetRequest request;
  private final StreamObserver<BatchGetResponse> call;
  private final CallBudget callBudget = CallBudget.current();
  private final long deadline = System.nanoTime() + Gateway.timeLeft().toNanos();
  private GetResult[] results = {};
  private int started;
  private int finished;
  private int bytes;
  private boolean full;
  private boolean watching;
  private boolean answered;

  /** The bytes of the large values that are being fetched. */
  private long promised;

  BatchGet(Gateway gateway, BatchGetRequest request, StreamObserver<BatchGetResponse> call) {
    this.gateway = gateway;
    this.request = request;
    this.call = call;
  }

  Optional<String> brokenRule() {
    return Limits.checkKeys(request.getKeysList())
        .or(() -> Gateway.checkKnown(request.getConsistency(), "consistency"));
  }

  void start(Node node) {
    results = new GetResult[request.getKeysCount()];
    Arrays.fill(results, DEFERRED);
    goOn(node);
  }

  private void goOn(Node node) {
    while (!full && started < results.length && started - finished < WINDOW) {
      int index = started++;
      Slot slot = new Slot();
      node.execute(
          KeyCodec.read(request.getKeys(index), request.getConsistency()),
          Duration.ofNanos(Math.max(0, deadline - System.nanoTime())),
          slot,
          outcome -> {
            finished++;
            boolean reserved = slot.release();
            if (answered) {
              return;
            }
            if (outcome instanceof CommandOutcome.Overloaded) {
              full = true;
            } else {
              keep(index, result(outcome), reserved);
            }
            goOn(node);
          });
    }
    if (finished == started) {
      answer();
    } else if (bytes >= LARGE_BYTES && !watching) {
      watching = true;
      watch();
    }
  }

  /** Batches that held their results while they waited for room could block each other. */
  private void watch() {
    if (!answered && callBudget.isShortOfRoom()) {
      answer();
    } else if (!answered) {
      gateway.after(WATCH_EVERY, this::watch);
    }
  }

  private void answer() {
    answered = true;
    callBudget.unreserve(bytes); // The response is counted again as it is sent.
    if (bytes == 0 && results.length > 0) {
      call.onError(Refusal.overloaded(CallBudget.TOO_MUCH));
    } else {
      Gateway.answer(
          call, BatchGetResponse.newBuilder().addAllResults(Arrays.asList(results)).build());
    }
  }

  /** A key for which there is no room stays deferred. */
  private void keep(int index, GetResult result, boolean reserved) {
    int size = result.getSerializedSize();
    // One whose room was reserved passes as a small one does, however short of room the node now
    // is.
    if (bytes + size <= MAX_BYTES && callBudget.reserve(reserved ? 0 : bytes + size, size)) {
      bytes += size;
      results[index] = result;
    } else {
      full = true;
    }
  }

  private static GetResult result(CommandOutcome outcome) {
    GetResult.Builder result = GetResult.newBuilder();
    if (outcome instanceof CommandOutcome.Found found) {
      return result.setFound(KeyCodec.response(found)).build();
    }
    return outcome instanceof CommandOutcome.NotFound
        ? result.setAbsent(true).build()
        : result.setUnavailable(FailureCodec.failureOf(outcome).getReason()).build();
  }

  /** One key's place in the response. A large value that would not fit there is never fetched. */
  private final class Slot implements Recipient {
    private int reserved;

    @Override
    public Room reserve(int fetched) {
      release();
      // A key that a transaction is writing has two values, of which only one comes back.
      int size = Math.min(fetched, Limits.MAX_VALUE_BYTES);
      long taken = bytes + promised;
      if (!answered && taken + size <= MAX_BYTES && callBudget.reserve(size, size)) {
        reserved = size;
        promised += size;
        return Room.RESERVED;
      }

      return taken > 0 || callBudget.isOver() ? Room.NEVER : Room.NOT_YET;
    }

    /** Returns whether it had room reserved. */
    boolean release() {
      boolean had = reserved > 0;
      callBudget.unreserve(reserved);
      promised -= reserved;
      reserved = 0;
      return had;
    }
  }
}

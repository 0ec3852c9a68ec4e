package chord.client;

import chord.proto.v1.DeleteRequest;
import chord.proto.v1.DeleteResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Deletes a lock's key at its holder's version. A version never comes back, so the delete can be
 * repeated without waiting for earlier tries, and a mismatch means that nothing is left to do.
 */
final class LockRelease extends ClientLoop.TimedCall {
  private static final long RETRY_NANOS = Duration.ofMillis(500).toNanos();

  private final AsyncChordClient client;
  private final ClientLoop loop;
  private final DeleteRequest delete;
  private final long deadline;
  private final CompletableFuture<Outcome<DeleteResponse>> result = new CompletableFuture<>();
  private Outcome<DeleteResponse> refusal = new Outcome.Unavailable<>(WatchStream.CLOSED, false);
  private int triesInDoubt;
  private long wakeAt;

  LockRelease(AsyncChordClient client, ClientLoop loop, DeleteRequest delete, long patienceNanos) {
    this.client = client;
    this.loop = loop;
    this.delete = delete;
    this.deadline = System.nanoTime() + patienceNanos;
  }

  CompletableFuture<Outcome<DeleteResponse>> start() {
    if (!loop.execute(this::tryAgain)) {
      result.complete(refusal);
    }
    return result;
  }

  @Override
  long wakeAt() {
    return wakeAt;
  }

  @Override
  void wake() {
    if (loop.isClosed() || deadline - System.nanoTime() <= 0) {
      end(triesInDoubt > 0 ? new Outcome.Unknown<>("no answer in time") : refusal);
    } else {
      tryAgain();
    }
  }

  private void tryAgain() {
    if (loop.isClosed()) {
      end(refusal);
      return;
    }
    wakeAt = System.nanoTime() + RETRY_NANOS;
    loop.watch(this);
    triesInDoubt++;
    var unused = client.delete(delete).thenAccept(this::onAnswer);
  }

  private void onAnswer(Outcome<DeleteResponse> answer) {
    if (answer instanceof Outcome.Unavailable) {
      triesInDoubt--;
      refusal = answer;
    } else if (!(answer instanceof Outcome.Unknown)) {
      end(new Outcome.Ok<>(DeleteResponse.getDefaultInstance()));
    }
  }

  private void end(Outcome<DeleteResponse> outcome) {
    loop.forget(this);
    result.complete(outcome);
  }
}

package chord.client;

import chord.proto.v1.GetResponse;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** The ways in which a thread that wants a lock blocks. An interrupt ends each of them. */
final class LockWait {
  private static final long PAUSE_NANOS = Duration.ofMillis(200).toNanos();

  private final AsyncChordClient client;
  private final long began = System.nanoTime();
  private final long limitNanos;

  LockWait(AsyncChordClient client, Duration limit) {
    this.client = client;
    this.limitNanos = Math.max(0, TimeUnit.NANOSECONDS.convert(limit));
  }

  boolean isOver() {
    return nanosLeft() <= 0;
  }

  /** Waits for a call, which the client's timeout bounds. */
  static <T> T answer(CompletableFuture<T> call) throws InterruptedException {
    try {
      return call.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException("a call of the client failed", e);
    }
  }

  /** Before trying again what the ring could not do. */
  void pause() throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(Math.min(PAUSE_NANOS, nanosLeft()));
  }

  /**
   * Returns once a key is absent or passes the test, the time is over, or the client is closed.
   *
   * <p>Each wait has a new watch. One that last saw the key absent would say nothing if it skipped
   * a whole turn of another holder.
   */
  void untilGoneOr(ByteString key, Predicate<GetResponse> test) throws InterruptedException {
    CompletableFuture<WatchEvent> woken = new CompletableFuture<>();
    WatchHandle watch =
        client.watch(
            key,
            event -> {
              if (event instanceof WatchEvent.Ended
                  || (event instanceof WatchEvent.KeyChanged change
                      && (change.found() == null || test.test(change.found())))) {
                woken.complete(event);
              }
            });
    try (watch) {
      if (woken.get(nanosLeft(), TimeUnit.NANOSECONDS) instanceof WatchEvent.Ended) {
        pause(); // The client may have no room for another watch.
      }
    } catch (TimeoutException over) {
      // The caller asks isOver.
    } catch (ExecutionException e) {
      throw new IllegalStateException("a watch failed", e);
    }
  }

  private long nanosLeft() {
    return limitNanos - (System.nanoTime() - began);
  }
}

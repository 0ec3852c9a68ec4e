package chord.client;

import chord.proto.v1.DeleteRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.TouchRequest;
import chord.proto.v1.TouchResponse;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A held lock, which the client renews until it is closed or lost. Safe to share between threads.
 *
 * <p>The ring starts a ttl after the request was sent, and the holder counts from before that, on
 * its monotonic clock. So the holder always gives up first:
 *
 * <pre>
 * sent     renew                       lost     stopped  the key may expire
 *  |---------|--------------------------|----------|------|
 *  0        20%                        75%        90%   100% of the ttl
 * </pre>
 *
 * <p>A thread can still be paused between {@link #isHeld} and its next step. Only the {@link
 * #token} protects against that.
 */
public final class Lease implements AutoCloseable {
  private static final long SECOND = Duration.ofSeconds(1).toNanos();
  private static final long LONGEST_RELEASE = 10 * SECOND;

  private final AsyncChordClient client;
  private final ClientLoop loop;
  private final ByteString key;
  private final long token;
  private final Duration ttl;
  private final Renewal renewal = new Renewal();
  private final CompletableFuture<String> lost = new CompletableFuture<>();

  /** When the latest put or touch that succeeded was sent. */
  private long renewedAt;

  private boolean ended;
  private boolean keyGone;
  private @Nullable CompletableFuture<Outcome<DeleteResponse>> release;

  Lease(
      AsyncChordClient client,
      ClientLoop loop,
      ByteString key,
      long token,
      Duration ttl,
      long sentAt) {
    this.client = client;
    this.loop = loop;
    this.key = key;
    this.token = token;
    this.ttl = ttl;
    this.renewedAt = sentAt;
  }

  /** Only ever extends: a touch that was held up must not undo a later one. */
  static TouchRequest renewalOf(ByteString key, long token, Duration ttl) {
    return TouchRequest.newBuilder()
        .setKey(key)
        .setIfVersion(token)
        .setTtlMillis(ttl.toMillis())
        .setOnlyExtend(true)
        .build();
  }

  Lease start() {
    if (!loop.execute(renewal::wake)) {
      lose(WatchStream.CLOSED);
    }
    return this;
  }

  /** The fencing token: unsigned, and greater than that of any earlier holder of this lock. */
  public long token() {
    return token;
  }

  /** Starts a transaction that commits only while this holder has the lock. It is operation 0. */
  public Transaction guard() {
    return new Transaction().check(key).ifVersion(token);
  }

  /** Reads the clock, so it is right also just after a freeze. Once false, it stays false. */
  public synchronized boolean isHeld() {
    return !ended && nanosUntil(75) > 0;
  }

  /**
   * For how long nobody else can get the lock, less a margin for clocks that run at different
   * rates. After a loss, this is the time that is left to stop the work.
   */
  public synchronized Duration remaining() {
    return Duration.ofNanos(keyGone || release != null ? 0 : Math.max(0, nanosUntil(90)));
  }

  /**
   * Completes with the reason if the lock is lost before it is released. That happens on the
   * client's I/O thread, so a continuation must not block.
   */
  public CompletableFuture<String> lost() {
    return lost.copy();
  }

  /**
   * Gives the lock up, and never disturbs a later holder. Call it after a loss too, once the work
   * has stopped. It tries for as long as the lease lasts, but for 1 to 10 seconds, and an interrupt
   * does not cut that short. A second call gives the same outcome.
   *
   * @return {@code Ok} if the lock is no longer this holder's; after a failure it expires
   */
  public Outcome<DeleteResponse> release() {
    loop.refuseToBlock();
    return releaseAsync().join();
  }

  /** The same, without blocking. */
  public synchronized CompletableFuture<Outcome<DeleteResponse>> releaseAsync() {
    if (release == null) {
      ended = true;
      long patience = Math.max(SECOND, Math.min(nanosUntil(100), LONGEST_RELEASE));
      DeleteRequest delete = DeleteRequest.newBuilder().setKey(key).setIfVersion(token).build();
      release = new LockRelease(client, loop, delete, patience).start();
      loop.execute(renewal::wake);
    }
    return release.copy();
  }

  /** Releases the lock. If the ring is out of reach, the lock expires instead. */
  @Override
  public void close() {
    var unused = release();
  }

  private synchronized long nanosUntil(int percent) {
    return ttl.toNanos() / 100 * percent - (System.nanoTime() - renewedAt);
  }

  private synchronized void extend(long sentAt) {
    if (isHeld() && sentAt - renewedAt > 0) {
      renewedAt = sentAt;
    }
  }

  private void lose(String reason) {
    synchronized (this) {
      if (ended) {
        return;
      }
      ended = true;
    }
    lost.complete(reason);
  }

  /**
   * Sends a touch when one is due, and more until one succeeds. It does not wait for the earlier
   * ones, since a frozen node can sit on a touch for longer than the lease lasts.
   */
  private final class Renewal extends ClientLoop.TimedCall {
    private long wakeAt;
    private String trouble = "no answer in time";

    @Override
    long wakeAt() {
      return wakeAt;
    }

    @Override
    void wake() {
      if (loop.isClosed() || !isHeld()) {
        loop.forget(this);
        lose(loop.isClosed() ? WatchStream.CLOSED : "it was not renewed in time: " + trouble);
        return;
      }
      long now = System.nanoTime();
      long untilDue = nanosUntil(20);
      long untilRetry = Math.min(Math.min(ttl.toNanos() / 20, SECOND), nanosUntil(75));
      wakeAt = now + (untilDue > 0 ? untilDue : untilRetry);
      loop.watch(this);
      if (untilDue <= 0) {
        var unused =
            client.touch(renewalOf(key, token, ttl)).thenAccept(answer -> onAnswer(now, answer));
      } else {
        trouble = "no answer in time, or this process was paused";
      }
    }

    private void onAnswer(long sentAt, Outcome<TouchResponse> answer) {
      if (answer instanceof Outcome.NotFound || answer instanceof Outcome.Mismatch) {
        synchronized (Lease.this) {
          keyGone = true;
        }
        lose("its key was deleted, or has expired");
        wake();
      } else if (answer instanceof Outcome.Failure<TouchResponse> failure) {
        trouble = failure.reason();
      } else {
        extend(sentAt);
      }
    }
  }
}

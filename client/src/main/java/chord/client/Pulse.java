package chord.client;

import com.google.protobuf.Empty;
import io.grpc.Status;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Tells a node that is frozen or cut off from one that is only slow with a request. A live node
 * answers a ping at once, so one that has been quiet is pinged, and is suspected if no answer comes
 * within a little more than its shortest round trip. The suspicion ends when it is next heard.
 */
final class Pulse extends ClientLoop.TimedCall {
  /** How long a node may be quiet before it is pinged, and how often a waiting request asks. */
  static final long CHECK_NANOS = Duration.ofMillis(20).toNanos();

  private static final long PATIENCE_NANOS = Duration.ofMillis(55).toNanos();

  private final NodeChannel peer;
  private final ClientLoop loop;
  private long heardAt = System.nanoTime();

  /** 0 until there has been one. */
  private long shortestTrip;

  private @Nullable Attempt ping;
  private long wakeAt;
  private boolean suspected;

  Pulse(NodeChannel peer, ClientLoop loop) {
    this.peer = peer;
    this.loop = loop;
  }

  /** The node has answered something that was asked at {@code askedAt}, or later. */
  void onHeard(long askedAt, long now) {
    heardAt = now;
    shortestTrip = shortestTrip == 0 ? now - askedAt : Math.min(shortestTrip, now - askedAt);
    suspected = false;
  }

  boolean isSuspected() {
    return suspected;
  }

  /** Pings the node if it has been quiet, unless that is under way or has failed already. */
  void check() {
    long now = System.nanoTime();
    if (!suspected && ping == null && now - heardAt >= CHECK_NANOS && !loop.isClosed()) {
      wakeAt = now + PATIENCE_NANOS + 2 * shortestTrip;
      // The timer gives the verdict, and gRPC's own deadline comes after it.
      ping = peer.send(ClientRequest.PROBE, wakeAt + PATIENCE_NANOS, false, this::onReply);
      loop.watch(this);
    }
  }

  @Override
  long wakeAt() {
    return wakeAt;
  }

  @Override
  void wake() {
    suspected = System.nanoTime() - heardAt > PATIENCE_NANOS;
    if (ping != null) {
      ping.cancel();
    }
    end();
  }

  private void onReply(CallResult<Empty> reply) {
    if (!(reply instanceof CallResult.Miss<Empty> miss
        && miss.status().getCode() == Status.Code.CANCELLED)) {
      end();
    }
  }

  private void end() {
    ping = null;
    loop.forget(this);
  }
}

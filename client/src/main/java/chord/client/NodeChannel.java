package chord.client;

import chord.proto.HostPort;
import com.google.protobuf.Message;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The connection to one address, which the user has either <em>given</em> or the client has
 * <em>learned</em> from a route.
 *
 * <p>A given address is trusted to be a chord node, which refuses a call that names another ring.
 * At a learned one anything may listen, so it is used only over a pipeline, whose greeting says who
 * is there.
 */
final class NodeChannel {
  private static final long FRESH_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(250).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofSeconds(30).toNanos();

  private final HostPort address;
  private final boolean given;
  private final NodeChannels peers;
  private final ClientLoop loop;
  private final Pulse pulse;
  private @Nullable ManagedChannel channel;
  private @Nullable ClientPipeline pipeline;
  private long freshUntil = System.nanoTime();
  private long reopenAt = freshUntil;
  private long pauseNanos = FIRST_PAUSE_NANOS;

  NodeChannel(HostPort address, boolean given, NodeChannels peers, ClientLoop loop) {
    this.address = address;
    this.given = given;
    this.peers = peers;
    this.loop = loop;
    this.pulse = new Pulse(this, loop);
  }

  HostPort address() {
    return address;
  }

  boolean isGiven() {
    return given;
  }

  /** Whether the node has only just answered, so that a write needs no probe ahead of it. */
  boolean isFresh() {
    return freshUntil - System.nanoTime() > 0 && !pulse.isSuspected();
  }

  boolean isPiped() {
    return pipeline != null && pipeline.isOpen();
  }

  /** Whether it has left a ping or a piped request unanswered, and has said nothing since. */
  boolean isSilent() {
    return pulse.isSuspected() || (pipeline != null && pipeline.isSilent());
  }

  /** Whether it has failed a ping. Asking sends one if that is due, so ask again soon. */
  boolean seemsFrozen() {
    pulse.check();
    return pulse.isSuspected();
  }

  /** Whether it has no pipeline, and the pause after the last one is over. */
  boolean isIdle() {
    return pipeline == null && System.nanoTime() - reopenAt >= 0;
  }

  /** Starts to open a pipeline if it is time to. Nothing waits for that. */
  void openPipeline() {
    if (pipeline != null) {
      pipeline.dropIfStuck();
    } else if (isIdle()) {
      try {
        pipeline = new ClientPipeline(this, channel(), peers, loop);
        pipeline.start();
      } catch (IllegalArgumentException badHost) {
        onPipelineRetired(Status.UNAVAILABLE);
      }
    }
  }

  /** Takes the deadline on the scale of {@link System#nanoTime}. */
  <Q extends Message, R> Attempt send(
      ClientRequest<Q, R> request, long deadline, boolean wantRoute, Consumer<CallResult<R>> done) {
    if (request.fitsPipeline() && pipeline != null && pipeline.isOpen()) {
      return pipeline.send(request, deadline, wantRoute, done);
    }
    if (!given) {
      return unsent("not connected", done);
    }
    try {
      ManagedChannel used = channel();
      long askedAt = System.nanoTime();
      return new UnaryCall<>(
              used, request.method(), deadline, reply -> done.accept(noted(used, askedAt, reply)))
          .start(peers.ring().headers(), request.message());
    } catch (IllegalArgumentException badHost) {
      return unsent("not a valid host name", done);
    }
  }

  /** It has answered something that was asked at this time, or later. */
  void onHeard(long askedAt) {
    long now = System.nanoTime();
    pulse.onHeard(askedAt, now);
    freshUntil = now + FRESH_NANOS;
    pauseNanos = FIRST_PAUSE_NANOS;
  }

  void onSilent() {
    freshUntil = System.nanoTime();
  }

  void onPipelineRetired(Status status) {
    pipeline = null;
    onSilent();
    peers.dismiss(this);
    reopenAt = System.nanoTime() + pauseNanos;
    pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
    Status.Code code = status.getCode();
    if (!given || code == Status.Code.UNAVAILABLE || code == Status.Code.CANCELLED) {
      discardChannel();
    }
  }

  void close() {
    if (channel != null) {
      channel.shutdownNow();
    }
  }

  private <R> Attempt unsent(String why, Consumer<CallResult<R>> done) {
    loop.execute(
        () -> done.accept(new CallResult.Unsent<>(Status.UNAVAILABLE.withDescription(why))));
    return () -> {};
  }

  /** Throws for a host name that gRPC will not take, such as one with an underscore. */
  private ManagedChannel channel() {
    if (channel == null) {
      channel = loop.connect(address, peers.credentials());
    }
    return channel;
  }

  private <R> CallResult<R> noted(ManagedChannel used, long askedAt, CallResult<R> reply) {
    boolean answered = reply instanceof CallResult.Verdict || reply instanceof CallResult.Refused;
    long now = System.nanoTime();
    freshUntil = now + (answered ? FRESH_NANOS : 0);
    if (answered) {
      pulse.onHeard(askedAt, now);
    }
    if (reply instanceof CallResult.Unsent<R> unsent
        && unsent.status().getCode() != Status.Code.CANCELLED
        && used.equals(channel)
        && !isPiped()) {
      discardChannel();
    }
    return reply;
  }

  /**
   * Lets the channel's calls end, and gives it up. One that could not connect would sit out a
   * backoff with the addresses it has, whereas a new one resolves the name again and connects at
   * once.
   */
  private void discardChannel() {
    if (channel != null) {
      channel.shutdown();
      channel = null;
    }
  }
}

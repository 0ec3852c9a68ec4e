package chord.adapter.peer;

import static java.util.Objects.requireNonNull;

import chord.adapter.loop.Loop;
import chord.core.port.Scheduler.Timer;
import chord.proto.peer.v1.IdProto.Empty;
import chord.proto.peer.v1.PeerServiceGrpc;
import chord.proto.peer.v1.TransportProto.Frame;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to open a stream to a peer and, if it succeeds, the life of that stream.
 *
 * <p>It takes no frame until the peer has answered with its headers. Whatever gRPC has been handed
 * may have arrived, so this is what lets a failed attempt promise that nothing did.
 */
final class PeerConnection {
  static final Duration OPEN_TIMEOUT = Duration.ofSeconds(5);

  private enum State {
    OPENING,
    OPEN,
    FINISHING,
    ENDED
  }

  private final Loop loop;
  private final CompletableFuture<ManagedChannel> channel;
  private final Runnable onReady;
  private final Consumer<Status> onEnd;
  private final Timer openTimeout;
  private boolean everOpen;
  private State state = State.OPENING;
  private @Nullable ClientCall<Frame, Empty> call;

  /**
   * Both callbacks run on the loop.
   *
   * @param onReady called whenever the stream may have become ready for frames
   * @param onEnd called once, however it ends
   */
  PeerConnection(
      Loop loop,
      CompletableFuture<ManagedChannel> channel,
      Runnable onReady,
      Consumer<Status> onEnd) {
    this.loop = loop;
    this.channel = channel;
    this.onReady = onReady;
    this.onEnd = onEnd;
    this.openTimeout = loop.after(OPEN_TIMEOUT, () -> end(Status.DEADLINE_EXCEEDED));
    var unused =
        channel.whenComplete(
            (made, failure) ->
                loop.execute(
                    () -> {
                      if (failure != null) {
                        end(Status.UNAVAILABLE.withCause(failure));
                      } else if (state == State.OPENING) {
                        start(made);
                      }
                    }));
  }

  boolean wasEverOpen() {
    return everOpen;
  }

  boolean isReady() {
    return state == State.OPEN && requireNonNull(call).isReady();
  }

  /** Only while {@link #isReady}. */
  void send(Frame frame) {
    requireNonNull(call).sendMessage(frame);
  }

  /** Says that no more frames will come. The peer ends the stream once it has read them all. */
  void finish() {
    if (state == State.OPEN) {
      state = State.FINISHING;
      requireNonNull(call).halfClose();
    }
  }

  void end(Status status) {
    loop.inspect(status.getCause());
    if (state != State.ENDED) {
      state = State.ENDED;
      openTimeout.cancel();
      var unused = channel.thenAccept(ManagedChannel::shutdownNow);
      onEnd.accept(status);
    }
  }

  /** Runs as a task of its own, so the stream inherits no gRPC context that could cancel it. */
  private void start(ManagedChannel made) {
    call = made.newCall(PeerServiceGrpc.getCarryMethod(), CallOptions.DEFAULT);
    call.start(new Listener(), PeerProtocol.headers());
    // The peer sends no message, but gRPC holds the stream's end back behind one that is unread.
    call.request(Integer.MAX_VALUE);
  }

  private void opened() {
    if (state == State.OPENING) {
      state = State.OPEN;
      everOpen = true;
      openTimeout.cancel();
      onReady.run();
    }
  }

  /** gRPC may call this on any thread, or inside a call to it, so each event becomes a task. */
  private final class Listener extends ClientCall.Listener<Empty> {
    @Override
    public void onHeaders(Metadata headers) {
      loop.execute(
          () ->
              PeerProtocol.check(headers)
                  .ifPresentOrElse(
                      mismatch -> end(mismatch.status()), PeerConnection.this::opened));
    }

    @Override
    public void onReady() {
      loop.execute(onReady);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      loop.execute(() -> end(status));
    }
  }
}

package chord.client;

import chord.proto.HostPort;
import chord.proto.Limits;
import com.google.protobuf.Empty;
import io.grpc.Attributes;
import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.ClientCall;
import io.grpc.ClientStreamTracer;
import io.grpc.Deadline;
import io.grpc.Grpc;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.protobuf.ProtoUtils;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The connection to one node. */
final class Peer {
  /** gRPC's standard health check. Any answer is a sign of life, so its body is not read. */
  static final MethodDescriptor<Empty, Empty> PROBE =
      MethodDescriptor.newBuilder(
              ProtoUtils.marshaller(Empty.getDefaultInstance()),
              ProtoUtils.marshaller(Empty.getDefaultInstance()))
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("grpc.health.v1.Health/Check")
          .build();

  private static final long FRESH_NANOS = Duration.ofSeconds(1).toNanos();

  private final HostPort address;
  private final ChannelCredentials credentials;
  private @Nullable ManagedChannel channel;
  private boolean closed;
  private volatile long freshUntil = System.nanoTime();

  Peer(HostPort address, ChannelCredentials credentials) {
    this.address = address;
    this.credentials = credentials;
  }

  HostPort address() {
    return address;
  }

  /** Whether the node has only just answered, so that a write needs no probe ahead of it. */
  boolean isFresh() {
    return freshUntil - System.nanoTime() > 0;
  }

  /** Starts a call. {@code done} runs exactly once, on one of gRPC's threads. */
  synchronized <Q, R> ClientCall<Q, R> send(
      MethodDescriptor<Q, R> method, Q request, Deadline deadline, Consumer<Reply<R>> done) {
    if (channel == null) {
      channel =
          Grpc.newChannelBuilderForAddress(address.host(), address.port(), credentials)
              .maxInboundMessageSize(Limits.MAX_MESSAGE_BYTES)
              // A retry policy published in DNS must not be able to repeat a write.
              .disableServiceConfigLookUp()
              .build();
      if (closed) {
        channel.shutdownNow();
      }
    }
    Departure departure = new Departure();
    ClientCall<Q, R> call =
        channel.newCall(
            method, CallOptions.DEFAULT.withDeadline(deadline).withStreamTracerFactory(departure));
    call.start(new Listener<>(channel, departure, done), new Metadata());
    call.request(1);
    call.sendMessage(request);
    call.halfClose();
    return call;
  }

  synchronized void close() {
    closed = true;
    if (channel != null) {
      channel.shutdownNow();
    }
  }

  /**
   * Gives up a channel that could not connect. It would sit out a backoff with the addresses it
   * has, whereas a new one resolves the name again and connects at once.
   */
  private synchronized void discard(ManagedChannel failed) {
    if (failed.equals(channel)) {
      failed.shutdown();
      channel = null;
    }
  }

  private final class Listener<R> extends ClientCall.Listener<R> {
    private final ManagedChannel used;
    private final Departure departure;
    private final Consumer<Reply<R>> done;
    private @Nullable R response;

    Listener(ManagedChannel used, Departure departure, Consumer<Reply<R>> done) {
      this.used = used;
      this.departure = departure;
      this.done = done;
    }

    @Override
    public void onMessage(R message) {
      response = message;
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      Reply<R> reply =
          status.isOk() && response != null
              ? new Reply.Verdict<>(new Outcome.Ok<>(response))
              : Reply.ofError(status, trailers, departure.left);
      boolean answered = reply instanceof Reply.Verdict || reply instanceof Reply.Refused;
      freshUntil = System.nanoTime() + (answered ? FRESH_NANOS : 0);
      if (reply instanceof Reply.Unsent && status.getCode() != Status.Code.CANCELLED) {
        discard(used);
      }
      done.accept(reply);
    }
  }

  /** Sees whether a call was ever given a stream on a connection. If not, no byte of it left. */
  private static final class Departure extends ClientStreamTracer.Factory {
    volatile boolean left;

    @Override
    public ClientStreamTracer newClientStreamTracer(
        ClientStreamTracer.StreamInfo info, Metadata headers) {
      // gRPC retries by itself only what the node provably never saw, as when it was closing.
      if (info.isTransparentRetry()) {
        left = false;
      }
      return new ClientStreamTracer() {
        @Override
        public void streamCreated(Attributes transport, Metadata sentHeaders) {
          left = true;
        }
      };
    }
  }
}

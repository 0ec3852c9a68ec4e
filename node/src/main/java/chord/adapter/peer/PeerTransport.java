package chord.adapter.peer;

import chord.adapter.loop.Loop;
import chord.core.port.Envelope;
import chord.core.port.Transport;
import chord.proto.peer.v1.IdProto.Empty;
import chord.proto.peer.v1.PeerServiceGrpc;
import chord.proto.peer.v1.TransportProto.Frame;
import io.grpc.ChannelCredentials;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.ServerCall;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The transport between real nodes: one long-lived gRPC stream for each ordered pair of them.
 *
 * <p>{@link #send} belongs to the loop; the other methods may be called from any thread. The server
 * that offers {@link #service} must be configured by the same loop, and by {@link #configure}.
 */
public final class PeerTransport implements Transport, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerTransport.class);
  private static final Duration COMPLAIN_EVERY = Duration.ofMinutes(1);
  private static final Duration IDLE_AFTER = Duration.ofMinutes(3);
  private static final Duration CLOSE_GRACE = Duration.ofSeconds(1);
  private static final Status CLOSING = Status.UNAVAILABLE.withDescription("the node is closing");

  /** Bounds the data in flight ahead of a probe. A fixed window also spares gRPC's sizing pings. */
  private static final int WINDOW_BYTES = 1 << 20;

  private final Loop loop;
  private final String ownAddress;
  private final Dialer dialer;
  private final Duration idleAfter;
  private final OptionalReceiver core = new OptionalReceiver();
  private final SendBudget budget = new SendBudget(SendBudget.forThisHeap());
  private final Map<String, Link> links = new HashMap<>();
  private final Set<InboundStream> inbound = new HashSet<>();
  private boolean complained;
  private boolean closed;

  public PeerTransport(Loop loop, String ownAddress, ChannelCredentials credentials) {
    this(loop, ownAddress, credentials, IDLE_AFTER);
  }

  PeerTransport(Loop loop, String ownAddress, ChannelCredentials credentials, Duration idleAfter) {
    this.loop = loop;
    this.ownAddress = ownAddress;
    this.dialer = new Dialer(loop, credentials);
    this.idleAfter = idleAfter;
  }

  /**
   * Has the server allow keepalive pings, from peers and idle clients alike, and drop callers that
   * have vanished.
   */
  public static void configure(NettyServerBuilder server) {
    server
        .flowControlWindow(WINDOW_BYTES)
        .permitKeepAliveTime(1, TimeUnit.SECONDS)
        .permitKeepAliveWithoutCalls(true)
        .keepAliveTime(3 * Dialer.KEEPALIVE_SECONDS, TimeUnit.SECONDS)
        .keepAliveTimeout(2 * Dialer.KEEPALIVE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  /** The service that other nodes' transports call. */
  public ServerServiceDefinition service() {
    MethodDescriptor<Frame, Empty> carry = PeerServiceGrpc.getCarryMethod();
    FrameParser frames = new FrameParser(carry.getRequestMarshaller());
    return ServerServiceDefinition.builder(PeerServiceGrpc.SERVICE_NAME)
        .addMethod(
            carry.toBuilder(frames, carry.getResponseMarshaller()).build(),
            (call, headers) -> accept(call, headers))
        .build();
  }

  @Override
  public void listen(Receiver receiver) {
    core.receiver = receiver;
  }

  @Override
  public void send(String address, Envelope envelope) {
    if (closed) {
      loop.execute(() -> core.unsent(envelope));
    } else if (address.equals(ownAddress)) {
      loop.execute(() -> core.receive(envelope));
    } else {
      Link link = links.get(address);
      (link != null ? link : newLink(address)).send(envelope);
    }
  }

  /**
   * Has later envelopes travel on new connections. The old ones first send what is waiting, so the
   * core sees no break. Belongs to the loop.
   */
  public void redial() {
    var unused = retireLinks();
  }

  /**
   * Sends what is waiting, for at most a second, and ends every stream. Waits for that, unless on
   * the loop. Call it before shutting down the server, which would wait for the peers' streams.
   */
  @Override
  public void close() {
    CompletableFuture<Boolean> done = new CompletableFuture<>();
    loop.execute(
        () ->
            closeLinks(
                () -> {
                  // Last, because peers take this for a break, and stop waiting for our replies.
                  List.copyOf(inbound).forEach(stream -> stream.close(CLOSING));
                  dialer.close();
                  done.complete(true);
                }));
    if (!loop.isCurrent()) {
      done.completeOnTimeout(false, 2 * CLOSE_GRACE.toMillis(), TimeUnit.MILLISECONDS).join();
    }
  }

  private void closeLinks(Runnable then) {
    closed = true;
    var unused = retireLinks().thenRunAsync(then, loop::execute);
  }

  private CompletableFuture<Void> retireLinks() {
    CompletableFuture<?>[] closing =
        links.values().stream()
            .map(link -> link.close(CLOSE_GRACE))
            .toArray(CompletableFuture<?>[]::new);
    links.clear();
    return CompletableFuture.allOf(closing);
  }

  private Link newLink(String address) {
    Link link = new Link(loop, dialer, budget, address, core);
    links.put(address, link);
    closeWhenIdle(address, link);
    return link;
  }

  private void closeWhenIdle(String address, Link link) {
    loop.after(
        idleAfter,
        () -> {
          if (!link.stayedIdle()) {
            closeWhenIdle(address, link);
          } else if (links.remove(address, link)) {
            var unused = link.close(CLOSE_GRACE);
          }
        });
  }

  private InboundStream accept(ServerCall<Frame, Empty> call, Metadata headers) {
    if (!loop.isCurrent()) {
      throw new IllegalStateException("the peer service must be served on the node's loop");
    }
    InboundStream stream =
        new InboundStream(
            call,
            envelopes -> loop.runGuarded(() -> envelopes.forEach(core::receive)),
            this::complain,
            inbound::remove);
    if (closed) {
      stream.close(CLOSING);
    } else {
      inbound.add(stream);
      stream.open(headers);
    }
    return stream;
  }

  /** A sender of malformed frames reconnects at once, and must not fill the log. */
  private void complain(String what) {
    LOG.atLevel(complained ? Level.DEBUG : Level.WARN).log("dropped the stream from {}", what);
    if (!complained) {
      complained = true;
      loop.after(COMPLAIN_EVERY, () -> complained = false);
    }
  }

  /** Forwards to the core's receiver, and drops what comes before there is one. */
  private static final class OptionalReceiver implements Receiver {
    volatile @Nullable Receiver receiver;

    @Override
    public void receive(Envelope envelope) {
      if (receiver != null) {
        receiver.receive(envelope);
      }
    }

    @Override
    public void unsent(Envelope envelope) {
      if (receiver != null) {
        receiver.unsent(envelope);
      }
    }

    @Override
    public void broken(String address) {
      if (receiver != null) {
        receiver.broken(address);
      }
    }
  }
}

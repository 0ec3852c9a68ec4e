package chord.adapter.dynamodb.http;

import chord.adapter.loop.Loop;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.HttpResponseEncoder;
import io.netty.handler.ssl.SslContext;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Accepts the port's connections, up to a limit. Past it, the one that has been idle for longest
 * makes way. If all are busy, a newcomer is told to try again, while a few spare descriptors last.
 * Closing the loop closes the port, and its connections.
 */
public final class Listener {
  /** When a client hangs up, Netty reads all that the kernel holds, wanted or not. */
  private static final int RECEIVE_BUFFER_BYTES = 128 << 10;

  /** A client that does not read is soon noticed, and no more answers are made for it. */
  private static final int SEND_BUFFER_BYTES = 256 << 10;

  /** Several times what a connection's headers and small body can take. */
  private static final int HEAP_PER_CONNECTION = 192 << 10;

  /** A connection that was used more lately is likely to have a request on its way. */
  private static final Duration IDLE = Duration.ofSeconds(1);

  private final Endpoint endpoint;
  private final InetSocketAddress address;
  private final @Nullable SslContext tls;
  private final BrowserGuard guard;
  private final int most;

  /** When each connection that awaits a request began to, the earliest first. */
  private final Map<Channel, Long> idleSince = new LinkedHashMap<>();

  private int open;

  /**
   * Does not listen yet.
   *
   * @param tls null for plain HTTP
   * @param descriptors how many the connections may take
   */
  public Listener(
      Endpoint endpoint, InetSocketAddress address, @Nullable SslContext tls, int descriptors) {
    this.endpoint = endpoint;
    this.address = address;
    this.tls = tls;
    this.guard = new BrowserGuard(address, tls != null);
    this.most = (int) Math.min(descriptors, Runtime.getRuntime().maxMemory() / HEAP_PER_CONNECTION);
  }

  /** Starts to listen, and returns the port. Not to be called on the loop. */
  public int listen() throws IOException {
    ServerBootstrap server =
        endpoint
            .loop()
            .newServer()
            .childOption(ChannelOption.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
            .childOption(ChannelOption.SO_SNDBUF, SEND_BUFFER_BYTES)
            .childOption(
                ChannelOption.RECVBUF_ALLOCATOR,
                new AdaptiveRecvByteBufAllocator(512, 2048, Endpoint.OWN_BYTES))
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    return Loop.bind(server, address, this::accept);
  }

  BrowserGuard guard() {
    return guard;
  }

  void noteIdle(Channel channel) {
    if (channel.isOpen()) {
      idleSince.put(channel, System.nanoTime());
    }
  }

  void noteBusy(Channel channel) {
    idleSince.remove(channel);
  }

  private void accept(Channel channel) {
    boolean admitted = open < most - most / 8 || closeIdlest();
    if (!admitted && open >= most) {
      var unused = channel.close();
      return;
    }
    open++;
    noteIdle(channel);
    var unused =
        channel
            .closeFuture()
            .addListener(
                closed -> {
                  open--;
                  idleSince.remove(channel);
                });
    PausingDecoder decoder = new PausingDecoder(channel);
    ChannelPipeline pipeline = channel.pipeline().addLast(PausingDecoder.newReadGate());
    if (tls != null) {
      pipeline.addLast(tls.newHandler(channel.alloc()));
    }
    pipeline.addLast(
        decoder,
        new HttpResponseEncoder(),
        new Connection(channel, decoder, endpoint, this, admitted));
  }

  private boolean closeIdlest() {
    Map.Entry<Channel, Long> idlest = idleSince.entrySet().stream().findFirst().orElse(null);
    if (idlest == null || System.nanoTime() - idlest.getValue() < IDLE.toNanos()) {
      return false;
    }
    Channel channel = idlest.getKey();
    idleSince.remove(channel);
    AnswerWriter.abort(channel);
    return true;
  }
}

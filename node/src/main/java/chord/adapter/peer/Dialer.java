package chord.adapter.peer;

import chord.adapter.loop.Loop;
import chord.proto.HostPort;
import io.grpc.ChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * Makes a fresh channel for each attempt to connect. A lasting channel would bring gRPC's own
 * backoff, which grows to minutes, and its resolver, which logs a warning for a name that is gone.
 *
 * <p>Resolving a name and setting TLS up can both block, so they happen off the loop.
 */
final class Dialer implements AutoCloseable {
  /** A connection that has been quiet this long is pinged. gRPC allows no less than 10 s. */
  static final long KEEPALIVE_SECONDS = 20;

  static final long KEEPALIVE_TIMEOUT_SECONDS = 10;

  private final Loop loop;
  private final ChannelCredentials credentials;
  private final ExecutorService threads = Executors.newCachedThreadPool(Dialer::newThread);

  Dialer(Loop loop, ChannelCredentials credentials) {
    this.loop = loop;
    this.credentials = credentials;
  }

  /** Fails if the address is malformed or its name does not resolve. */
  CompletableFuture<ManagedChannel> dial(String address) {
    return CompletableFuture.supplyAsync(() -> channelTo(HostPort.parse(address)), threads);
  }

  /**
   * Like {@link #dial}, for a peer that is likely to be down. It first opens a bare socket, since a
   * refusal of that costs the loop nothing, whereas gRPC's takes it milliseconds.
   */
  CompletableFuture<ManagedChannel> redial(String address) {
    return CompletableFuture.runAsync(() -> knock(HostPort.parse(address)), threads)
        .thenCompose(listening -> dial(address));
  }

  @Override
  public void close() {
    threads.shutdown();
  }

  private ManagedChannel channelTo(HostPort address) {
    NettyChannelBuilder channel =
        NettyChannelBuilder.forAddress(resolve(address), credentials)
            .overrideAuthority(address.toString())
            // A retry could take a copy of a frame to a later process at the address.
            .disableRetry()
            .keepAliveTime(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
            .keepAliveTimeout(KEEPALIVE_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    loop.configure(channel);
    return channel.build();
  }

  private static void knock(HostPort address) {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(resolve(address), (int) PeerConnection.OPEN_TIMEOUT.toMillis());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Leaves the name out, because gRPC refuses one with an underscore, as containers have. */
  private static InetSocketAddress resolve(HostPort address) {
    try {
      String ip = InetAddress.getByName(address.host()).getHostAddress();
      return new InetSocketAddress(ip, address.port());
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Thread newThread(Runnable task) {
    Thread thread = new Thread(task, "chord-dialer");
    thread.setDaemon(true);
    return thread;
  }
}

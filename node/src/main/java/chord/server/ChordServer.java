package chord.server;

import chord.adapter.api.Stopwatch;
import chord.adapter.loop.Loop;
import chord.adapter.memory.MemoryStore;
import chord.adapter.peer.PeerTransport;
import chord.adapter.rocksdb.RocksStore;
import chord.adapter.rocksdb.StoreException;
import chord.core.port.Ports;
import chord.core.port.Store;
import chord.proto.HostPort;
import chord.server.ServerException.Kind;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.util.MutableHandlerRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node, running in this process. Safe to share between threads.
 *
 * <pre>{@code
 * ServerConfig config = ServerConfig.of(HostPort.parse("127.0.0.1:4170"), Path.of("data"));
 * try (ChordServer server = ChordServer.start(config)) {
 *   server.awaitReady();
 *   ...
 * }
 * }</pre>
 */
public final class ChordServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ChordServer.class);
  private static final long DRAIN_MILLIS = 200;

  private final CompletableFuture<Boolean> ready = new CompletableFuture<>();

  /** Completes when the node is done or has failed; {@link #ended} once all is closed too. */
  private final CompletableFuture<Optional<ServerException>> ending = new CompletableFuture<>();

  private final CompletableFuture<Optional<ServerException>> ended;

  private final AtomicReference<@Nullable ServerException> firstFailure = new AtomicReference<>();

  /** How to close each part, the last one opened first. */
  private final Deque<Runnable> parts = new ArrayDeque<>();

  private final Loop loop;
  private final Lifecycle lifecycle;
  private final HostPort address;
  private final @Nullable Monitoring monitoring;
  private final @Nullable MemcachedPort memcached;

  private ChordServer(ServerConfig config, Addresses addresses, Protection protection) {
    loop = new Loop("chord-loop", this::fail);
    parts.push(loop::close);
    lifecycle = new Lifecycle(config, loop, LOG, () -> ready.complete(true), ending::complete);
    try {
      monitoring = monitor(config);
      memcached = serveMemcached(config);
      // The port comes first: a node that cannot listen must not found a ring in its store.
      MutableHandlerRegistry peerService = new MutableHandlerRegistry();
      address =
          addresses.advertisedOn(
              listen(config, protection.serverOn(addresses.socket()), peerService));
      Store store = openStore(config);
      PeerTransport transport = new PeerTransport(loop, address.toString(), protection.calling());
      parts.push(transport::close);
      peerService.addService(transport.service());
      SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
      Ports ports = new Ports(transport, loop, store, random, new EventLog(LOG, loop));
      Ports observed = monitoring == null ? ports : monitoring.metrics().observe(ports);
      loop.execute(() -> lifecycle.boot(address, observed));
    } catch (RuntimeException e) {
      parts.forEach(Runnable::run);
      throw e;
    }
    ended = ending.thenApplyAsync(this::closeParts, task -> new Thread(task, "chord-stop").start());
  }

  /**
   * Listens, opens the store, and returns while the node goes on to found or join its ring.
   *
   * @throws ServerException if an address, a certificate or the data directory cannot be used
   */
  public static ChordServer start(ServerConfig config) {
    return new ChordServer(config, Addresses.of(config), Protection.of(config));
  }

  /** Where other nodes and clients reach this node. */
  public HostPort address() {
    return address;
  }

  /** Where health checks, metrics and the page are served, if anywhere. */
  public Optional<HostPort> httpAddress() {
    return monitoring == null ? Optional.empty() : Optional.of(monitoring.address());
  }

  /** Where the memcached protocol is served, if anywhere. */
  public Optional<HostPort> memcachedAddress() {
    return Optional.ofNullable(memcached).map(MemcachedPort::address);
  }

  /**
   * Waits until the node serves, which for a newcomer takes until a seed answers.
   *
   * @return false if it was stopped first
   * @throws ServerException if it failed first, or was configured unlike its ring
   */
  public boolean awaitReady() {
    if (!ready.join()) {
      await();
    }
    return ready.join();
  }

  /**
   * Waits until the node has stopped, or has left its ring, and has freed its port and directory.
   *
   * @throws ServerException if it ended by failing
   */
  public void await() {
    Optional<ServerException> failure = ended.join();
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  /** Has the node stop in a way that fails no request, and returns at once. */
  public void stop() {
    loop.execute(lifecycle::stop);
  }

  /** Stops the node and waits for that. Only {@link #await} tells of a failure. */
  @Override
  public void close() {
    stop();
    ended.join();
  }

  private @Nullable Monitoring monitor(ServerConfig config) {
    if (config.http() == null) {
      return null;
    }
    Monitoring started =
        new Monitoring(config.http(), config.data(), loop::execute, lifecycle::node);
    parts.push(started::close);
    return started;
  }

  private @Nullable MemcachedPort serveMemcached(ServerConfig config) {
    if (config.memcached() == null) {
      return null;
    }
    MemcachedPort port =
        MemcachedPort.open(config.memcached(), config.insecure(), loop, lifecycle::node);
    parts.push(port.server()::stop);
    return port;
  }

  private int listen(
      ServerConfig config, NettyServerBuilder builder, MutableHandlerRegistry peers) {
    loop.configure(builder);
    lifecycle.configure(
        builder, monitoring == null ? Stopwatch.NONE : monitoring.metrics()::recordRequest);
    PeerTransport.configure(builder);
    if (monitoring != null) {
      monitoring.metrics().configure(builder);
    }
    try {
      Server server = builder.fallbackHandlerRegistry(peers).build().start();
      parts.push(() -> drain(server));
      return server.getPort();
    } catch (IOException e) {
      throw ServerException.refused(
          "cannot listen on " + config.listen() + ": " + Addresses.whyNotBound(e),
          "Stop what is using the port, or choose another address with --listen.");
    }
  }

  private Store openStore(ServerConfig config) {
    Path data = config.data();
    if (data == null) {
      return new MemoryStore(loop::execute);
    }
    try {
      RocksStore store = RocksStore.open(data, loop::execute, this::fail);
      parts.push(store::close);
      return store;
    } catch (StoreException e) {
      throw ServerException.of(Kind.REFUSED, e);
    }
  }

  private void fail(Throwable cause) {
    ServerException failure = ServerException.of(Kind.FAILED, cause);
    boolean first = firstFailure.compareAndSet(null, failure);
    ending.complete(Optional.of(failure));
    if (first && !(cause instanceof StoreException)) {
      LOG.error("stopping after an internal error", cause);
    }
  }

  private Optional<ServerException> closeParts(Optional<ServerException> reason) {
    try {
      parts.forEach(Runnable::run);
    } finally {
      ready.complete(false);
    }
    // Closing the store is a write, which may fail after all else has gone well.
    Optional<ServerException> failure = reason.or(() -> Optional.ofNullable(firstFailure.get()));
    if (failure.isEmpty()) {
      LOG.info("stopped");
    }
    return failure;
  }

  /** Lets the last answers out. Peers' streams never end by themselves, so the wait is short. */
  private static void drain(Server server) {
    try {
      server.shutdown().awaitTermination(DRAIN_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    server.shutdownNow();
  }
}

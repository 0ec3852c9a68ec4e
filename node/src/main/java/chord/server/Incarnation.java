package chord.server;

import chord.adapter.access.AuditLog;
import chord.adapter.access.Guard;
import chord.adapter.grpc.flow.Stopwatch;
import chord.adapter.loop.Descriptors;
import chord.adapter.loop.Loop;
import chord.adapter.peer.PeerTransport;
import chord.adapter.rocksdb.RocksArchive;
import chord.adapter.rocksdb.RocksStore;
import chord.adapter.rocksdb.StoreException;
import chord.core.port.Archive;
import chord.core.port.MemoryStore;
import chord.core.port.Ports;
import chord.core.port.Store;
import chord.proto.HostPort;
import chord.server.ServerException.Kind;
import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.util.MutableHandlerRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node under one id: its loop, ports and store, wired together. A {@link ChordServer} goes
 * through more than one only if it has to set a store aside.
 */
final class Incarnation {
  private static final Logger LOG = LoggerFactory.getLogger(ChordServer.class);
  private static final long DRAIN_MILLIS = 200;
  private static final int MOST_SET_ASIDE = 8;

  private final CompletableFuture<Ending> ending = new CompletableFuture<>();
  private final AtomicReference<@Nullable Ending> firstFailure = new AtomicReference<>();

  /** How to close each part, the last one opened first. */
  private final Deque<Runnable> parts = new ArrayDeque<>();

  private final Loop loop;
  private final Lifecycle lifecycle;
  private final CertificateWatch certificates;
  private final ServerConfig bound;
  private final HostPort address;
  private final @Nullable Monitoring monitoring;

  Incarnation(
      ServerConfig config, Addresses addresses, TransportSecurity security, Runnable onReady) {
    loop = new Loop("chord-loop", this::fail);
    parts.push(loop::close);
    certificates = new CertificateWatch(security.certificates(), loop);
    parts.push(certificates::close);
    AuditLog audit = new AuditLog(loop, LOG::info);
    Guard guard = new Guard(loop, audit);
    lifecycle = new Lifecycle(config, loop, guard, LOG, onReady, ending::complete);
    try {
      monitoring = monitor(config, audit, security);
      ProtocolPorts protocols = new ProtocolPorts(config, loop, guard);
      HostPort memcached = protocols.openMemcached();
      HostPort dynamodb = protocols.openDynamoDb(security, monitoring);
      // The port comes first: a node that cannot listen must not found a ring in its store.
      MutableHandlerRegistry peerService = new MutableHandlerRegistry();
      int port = listen(config, security.serverOn(addresses.socket()), peerService);
      address = addresses.advertisedOn(port);
      bound =
          config.boundTo(
              port, monitoring == null ? null : monitoring.address(), memcached, dynamodb);
      Store store = openStore(config);
      Archive archive = openArchive(config);
      PeerTransport transport = new PeerTransport(loop, address.toString(), security.calling());
      parts.push(transport::close);
      certificates.start(transport::redial);
      peerService.addService(transport.service());
      SplittableRandom random = new SplittableRandom(new SecureRandom().nextLong());
      Ports ports = new Ports(transport, loop, store, random, new EventLog(LOG, loop));
      Ports observed = monitoring == null ? ports : monitoring.metrics().observe(ports);
      loop.execute(() -> lifecycle.boot(address, observed, archive));
    } catch (RuntimeException e) {
      parts.forEach(Runnable::run);
      throw e;
    }
  }

  HostPort address() {
    return address;
  }

  /** Its configuration, with the ports that it got in place of any that were 0. */
  ServerConfig bound() {
    return bound;
  }

  /** Has the node stop in a way that fails no request, and returns at once. */
  void stop() {
    loop.execute(lifecycle::stop);
  }

  /** Waits until the node has ended, and has freed its ports and its directory. */
  Ending await() {
    Ending reason = ending.join();
    parts.forEach(Runnable::run);
    // Closing the store is a write, which may fail after all else has gone well.
    Ending failure = firstFailure.get();
    return reason instanceof Ending.Stopped && failure != null ? failure : reason;
  }

  private @Nullable Monitoring monitor(
      ServerConfig config, AuditLog audit, TransportSecurity security) {
    if (config.http() == null) {
      return null;
    }
    Monitoring started =
        new Monitoring(config.http(), config.data(), loop::execute, lifecycle::node);
    parts.push(started::close);
    started.metrics().countDenials(audit);
    started.metrics().observeCertificate(security::secondsLeft);
    return started;
  }

  private int listen(
      ServerConfig config, NettyServerBuilder builder, MutableHandlerRegistry peers) {
    ConnectionLimit connections = new ConnectionLimit(Descriptors.ofProcess());
    loop.configure(
        builder.intercept(connections),
        channel -> {
          certificates.accept(channel);
          connections.accept(channel);
        });
    lifecycle.configure(
        builder, monitoring == null ? Stopwatch.NONE : monitoring.metrics().timeRequests(builder));
    PeerTransport.configure(builder);
    try {
      Server server = builder.fallbackHandlerRegistry(peers).build().start();
      parts.push(() -> drain(server));
      return server.getPort();
    } catch (IOException e) {
      throw Addresses.notBound("cannot listen on ", config.listen(), "--listen", e);
    }
  }

  private Store openStore(ServerConfig config) {
    Path data = config.data();
    if (data == null) {
      // A third of the heap: the serial collector keeps old objects in two thirds of it, G1 can
      // spend twice its size on a large value, and the requests in flight need room too.
      return new MemoryStore(loop::execute, Runtime.getRuntime().maxMemory() / 3);
    }
    try {
      RocksStore store = RocksStore.open(data, loop::execute, loop::afterFlushes, this::fail);
      parts.push(store::close);
      return new WatchedStore(store, loop, LOG);
    } catch (StoreException e) {
      throw ServerException.of(Kind.REFUSED, e);
    }
  }

  private Archive openArchive(ServerConfig config) {
    Path data = config.data();
    if (data == null) {
      return Archive.EMPTY;
    }
    RocksArchive archive = new RocksArchive(data, loop::execute);
    parts.push(archive::close);
    if (archive.entries().size() > MOST_SET_ASIDE) {
      throw ServerException.refused(
          "the node has had to set %s stores in a row aside in %s"
              .formatted(archive.entries().size(), data),
          "The disk is probably failing. Start a node on another one.");
    }
    return archive;
  }

  private void fail(Throwable cause) {
    Ending failure =
        cause instanceof StoreException store && store.isDamage()
            ? new Ending.StoreUnfit(String.valueOf(store.getMessage()))
            : new Ending.Failed(ServerException.of(Kind.FAILED, cause));
    boolean first = firstFailure.compareAndSet(null, failure);
    ending.complete(failure);
    if (first && !(cause instanceof StoreException)) {
      LOG.error("stopping after an internal error", cause);
    }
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

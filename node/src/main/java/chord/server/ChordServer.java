package chord.server;

import static java.util.Objects.requireNonNull;

import chord.adapter.rocksdb.RocksStore;
import chord.adapter.rocksdb.StoreException;
import chord.proto.HostPort;
import chord.server.ServerException.Kind;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node, running in this process. Safe to share between threads.
 *
 * <p>A node that finds its store rolled back or damaged sets it aside, and joins its ring again at
 * the same addresses, under a new id.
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

  private final TransportSecurity security;
  private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
  private final CompletableFuture<Optional<ServerException>> ended;
  private volatile Incarnation current;
  private volatile boolean askedToStop;

  private ChordServer(ServerConfig config) {
    Addresses addresses = Addresses.of(config);
    security = TransportSecurity.of(config);
    current = open(config, addresses);
    ended =
        CompletableFuture.supplyAsync(
            () -> supervise(current.bound()), task -> new Thread(task, "chord-supervisor").start());
  }

  /**
   * Listens, opens the store, and returns while the node goes on to found or join its ring.
   *
   * @throws ServerException if an address, a certificate or the data directory cannot be used
   */
  public static ChordServer start(ServerConfig config) {
    return new ChordServer(config);
  }

  /** Where other nodes and clients reach this node. */
  public HostPort address() {
    return current.address();
  }

  /** Where health checks, metrics and the page are served, if anywhere. */
  public Optional<HostPort> httpAddress() {
    return Optional.ofNullable(current.bound().http());
  }

  /** Where the memcached protocol is served, if anywhere. */
  public Optional<HostPort> memcachedAddress() {
    return Optional.ofNullable(current.bound().memcached()).map(MemcachedConfig::listen);
  }

  /** Where DynamoDB's API is served, if anywhere. */
  public Optional<HostPort> dynamoDbAddress() {
    return Optional.ofNullable(current.bound().dynamodb());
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
    askedToStop = true;
    current.stop();
  }

  /** Stops the node and waits for that. Only {@link #await} tells of a failure. */
  @Override
  public void close() {
    stop();
    ended.join();
  }

  private Incarnation open(ServerConfig config, Addresses addresses) {
    Runnable onReady = () -> ready.complete(true);
    try {
      return new Incarnation(config, addresses, security, onReady);
    } catch (ServerException e) {
      if (!(e.getCause() instanceof StoreException store && store.isDamage())) {
        throw e;
      }
      setAside(config, String.valueOf(store.getMessage()));
      return new Incarnation(config, addresses, security, onReady);
    }
  }

  private Optional<ServerException> supervise(ServerConfig config) {
    try {
      Ending ending = current.await();
      while (ending instanceof Ending.StoreUnfit unfit) {
        setAside(config, unfit.reason());
        ending = askedToStop ? new Ending.Stopped() : runAgain(config);
      }
      if (ending instanceof Ending.Failed failed) {
        return Optional.of(failed.failure());
      }
      LOG.info("stopped");
      return Optional.empty();
    } catch (ServerException e) {
      return Optional.of(e);
    } finally {
      ready.complete(false);
    }
  }

  private Ending runAgain(ServerConfig config) {
    current = open(config, Addresses.of(config));
    if (askedToStop) {
      current.stop();
    }
    return current.await();
  }

  private static void setAside(ServerConfig config, String reason) {
    Path data = requireNonNull(config.data(), "a store in memory is never unfit");
    LOG.error("{}; setting it aside, and joining the ring again under a new id", reason);
    try {
      RocksStore.setAside(data);
    } catch (StoreException e) {
      throw ServerException.of(Kind.FAILED, e);
    }
  }
}

package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;

/** Puts and gets through ZooKeeper's asynchronous calls. A key is a znode under the root. */
final class ZooKeeperSessions {
  private static final int TIMEOUT_MILLIS = 6_000;
  private static final int ANY_VERSION = -1;

  private final List<String> servers;
  private final List<ZooKeeper> sessions = new ArrayList<>();

  /** Opens a session for each of these connection strings. */
  ZooKeeperSessions(List<String> servers) {
    this.servers = servers;
    servers.forEach(server -> sessions.add(open(server)));
  }

  /** One write, but two for a new key, since ZooKeeper has no call that does either. */
  CompletableFuture<?> put(byte[] key, byte[] value) {
    CompletableFuture<Boolean> existed = new CompletableFuture<>();
    any()
        .setData(
            pathOf(key),
            value,
            ANY_VERSION,
            (code, path, context, stat) -> {
              if (Code.get(code) == Code.NONODE) {
                existed.complete(false);
              } else {
                end(existed, code, true);
              }
            },
            null);
    return existed.thenCompose(done -> done ? existed : create(key, value));
  }

  CompletableFuture<Boolean> create(byte[] key, byte[] value) {
    CompletableFuture<Boolean> created = new CompletableFuture<>();
    any()
        .create(
            pathOf(key),
            value,
            ZooDefs.Ids.OPEN_ACL_UNSAFE,
            CreateMode.PERSISTENT,
            (code, path, context, name) -> end(created, code, true),
            null);
    return created;
  }

  /** A session's requests are served in order, so the read need not wait for the sync's answer. */
  CompletableFuture<byte[]> get(byte[] key) {
    ZooKeeper session = any();
    String znode = pathOf(key);
    CompletableFuture<Boolean> synced = new CompletableFuture<>();
    CompletableFuture<byte[]> read = new CompletableFuture<>();
    session.sync(znode, (code, path, context) -> end(synced, code, true), null);
    session.getData(znode, false, (code, path, context, data, stat) -> end(read, code, data), null);
    return synced.thenCompose(done -> read);
  }

  synchronized void close() {
    try {
      for (ZooKeeper session : sessions) {
        session.close();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A session that has expired is replaced, as an application must. */
  private synchronized ZooKeeper any() {
    int chosen = ThreadLocalRandom.current().nextInt(sessions.size());
    if (!sessions.get(chosen).getState().isAlive()) {
      sessions.set(chosen, open(servers.get(chosen)));
    }
    return sessions.get(chosen);
  }

  private static ZooKeeper open(String servers) {
    try {
      return new ZooKeeper(servers, TIMEOUT_MILLIS, event -> {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String pathOf(byte[] key) {
    return "/" + new String(key, UTF_8).replace('/', ':');
  }

  private static <T> void end(CompletableFuture<T> request, int code, T answer) {
    if (Code.get(code) == Code.OK) {
      request.complete(answer);
    } else {
      request.completeExceptionally(KeeperException.create(Code.get(code)));
    }
  }
}

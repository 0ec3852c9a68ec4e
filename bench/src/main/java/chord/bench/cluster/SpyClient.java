package chord.bench.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.util.concurrent.MoreExecutors;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import net.spy.memcached.AddrUtil;
import net.spy.memcached.CachedData;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.DefaultConnectionFactory;
import net.spy.memcached.MemcachedClient;
import net.spy.memcached.transcoders.Transcoder;

/** spymemcached in its text protocol, with one connection to each server. */
final class SpyClient {
  /** Its own transcoders would try to compress large values. */
  private static final Transcoder<byte[]> AS_THEY_ARE =
      new Transcoder<>() {
        @Override
        public boolean asyncDecode(CachedData data) {
          return false;
        }

        @Override
        public CachedData encode(byte[] value) {
          return new CachedData(0, value, getMaxSize());
        }

        @Override
        public byte[] decode(CachedData data) {
          return data.getData();
        }

        @Override
        public int getMaxSize() {
          return CachedData.MAX_SIZE;
        }
      };

  private SpyClient() {}

  static Client connect(List<String> addresses) throws IOException {
    MemcachedClient client =
        open(addresses, Duration.ofMillis(DefaultConnectionFactory.DEFAULT_OPERATION_TIMEOUT));
    return new Client(
        (key, value) -> put(client, key, value), key -> get(client, key), client::shutdown);
  }

  static MemcachedClient open(List<String> addresses, Duration timeout) throws IOException {
    System.setProperty("net.spy.log.LoggerImpl", "net.spy.memcached.compat.log.SLF4JLogger");
    ConnectionFactoryBuilder settings =
        new ConnectionFactoryBuilder()
            .setOpTimeout(timeout.toMillis())
            .setListenerExecutorService(MoreExecutors.newDirectExecutorService());
    return new MemcachedClient(settings.build(), AddrUtil.getAddresses(addresses));
  }

  private static CompletableFuture<?> put(MemcachedClient client, byte[] key, byte[] value) {
    CompletableFuture<Object> done = new CompletableFuture<>();
    var unused = client.set(text(key), 0, value, AS_THEY_ARE).addListener(set -> end(set, done));
    return done;
  }

  private static CompletableFuture<?> get(MemcachedClient client, byte[] key) {
    CompletableFuture<Object> done = new CompletableFuture<>();
    var unused = client.asyncGet(text(key), AS_THEY_ARE).addListener(get -> end(get, done));
    return done;
  }

  private static String text(byte[] key) {
    return new String(key, ISO_8859_1);
  }

  private static void end(Future<?> request, CompletableFuture<Object> done)
      throws InterruptedException {
    try {
      Object answer = request.get();
      if (answer == null || answer.equals(false)) {
        throw new IllegalStateException("not found, or not stored");
      }
      done.complete(answer);
    } catch (ExecutionException | RuntimeException e) {
      done.completeExceptionally(e);
    }
  }
}

package chord.bench;

import java.util.concurrent.CompletableFuture;

/** A store's own Java client. A request that fails completes exceptionally. */
interface Client extends AutoCloseable {
  CompletableFuture<?> put(byte[] key, byte[] value);

  /** The store's strongest read. It fails if the key has no value. */
  CompletableFuture<?> get(byte[] key);

  @Override
  void close();
}

package chord.bench.cluster;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The transactions and watches of a store's own Java client. A request that fails completes
 * exceptionally. Closing it ends its watches.
 */
public interface CoordinationClient extends AutoCloseable {
  /** A key with a value, and the version that a read found or that a commit requires. */
  record Versioned(String key, String value, long version) {}

  /** One transaction of two puts. */
  CompletableFuture<?> putBoth(byte[] key, byte[] value, byte[] otherKey, byte[] otherValue);

  /** Linearizable reads of two keys that exist, in the way that costs the store least. */
  CompletableFuture<List<Versioned>> readBoth(String key, String otherKey);

  /** One transaction of two puts. Gives false, and writes nothing, if either version differs. */
  CompletableFuture<Boolean> putBothIfUnchanged(Versioned one, Versioned other);

  /** One transaction that takes 1 from a number and adds 1 to another, with no read before it. */
  CompletableFuture<?> transferByIncrements(String from, String to);

  /** Completes once the watch is in place. The listener gets each value that is put after that. */
  CompletableFuture<?> watch(byte[] key, Consumer<byte[]> listener);

  @Override
  void close();
}

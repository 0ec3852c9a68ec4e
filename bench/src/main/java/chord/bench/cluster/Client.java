package chord.bench.cluster;

import chord.bench.report.Workload;
import chord.load.LoadOperation;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The calls of a store's own Java client. A request that fails completes exceptionally.
 *
 * @param reader the store's strongest read. It fails if the key has no value.
 * @param others the requests of the workloads that only this kind of client can run
 */
public record Client(
    BiFunction<byte[], byte[], CompletableFuture<?>> writer,
    Function<byte[], CompletableFuture<?>> reader,
    Map<Workload, LoadOperation> others,
    Runnable closer)
    implements AutoCloseable {
  Client(
      BiFunction<byte[], byte[], CompletableFuture<?>> writer,
      Function<byte[], CompletableFuture<?>> reader,
      Runnable closer) {
    this(writer, reader, Map.of(), closer);
  }

  public CompletableFuture<?> put(byte[] key, byte[] value) {
    return writer.apply(key, value);
  }

  public CompletableFuture<?> get(byte[] key) {
    return reader.apply(key);
  }

  @Override
  public void close() {
    closer.run();
  }
}

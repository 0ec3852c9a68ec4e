package chord.adapter.dynamodb.item;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Runs the calls of one request side by side, but not so many that their items fill the heap. */
final class Parallel {
  /** How many items one request reads at once. */
  static final int READS = 16;

  private Parallel() {}

  /** Starts the calls in order, and completes once none is running. Fails if any has. */
  static <T> CompletableFuture<Void> each(
      List<T> inputs, int atOnce, Function<T, CompletableFuture<Void>> call) {
    Iterator<T> rest = inputs.iterator();
    CompletableFuture<?>[] lanes = new CompletableFuture<?>[Math.min(atOnce, inputs.size())];
    Arrays.setAll(lanes, lane -> drain(rest, call));
    return CompletableFuture.allOf(lanes);
  }

  private static <T> CompletableFuture<Void> drain(
      Iterator<T> rest, Function<T, CompletableFuture<Void>> call) {
    return rest.hasNext()
        ? call.apply(rest.next()).thenCompose(done -> drain(rest, call))
        : CompletableFuture.completedFuture(null);
  }
}

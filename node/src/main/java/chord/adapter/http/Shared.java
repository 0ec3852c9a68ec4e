package chord.adapter.http;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Work whose result all who ask share. It runs only when asked for, never twice at once, and starts
 * at most once in a period. So any number of clients cost the node as much as one, and nothing
 * piles up behind a loop that has stalled.
 */
final class Shared<T> {
  /** The result is the work's own, or a {@code TimeoutException} if that comes first. */
  private record Run<T>(long began, CompletableFuture<T> work, CompletableFuture<T> result) {}

  private final Duration period;
  private final Duration patience;
  private final Supplier<CompletableFuture<T>> start;
  private @Nullable Run<T> latest;

  Shared(Duration period, Duration patience, Supplier<CompletableFuture<T>> start) {
    this.period = period;
    this.patience = patience;
    this.start = start;
  }

  synchronized CompletableFuture<T> get() {
    long now = System.nanoTime();
    if (latest == null || (latest.work().isDone() && now - latest.began() >= period.toNanos())) {
      CompletableFuture<T> work = start.get();
      latest =
          new Run<>(now, work, work.copy().orTimeout(patience.toNanos(), TimeUnit.NANOSECONDS));
    }
    return latest.result();
  }
}

package chord.adapter.dynamodb.http;

import chord.adapter.dynamodb.api.ApiException;
import org.jspecify.annotations.Nullable;

/** Records how each call has ended, and how long it took. */
@FunctionalInterface
public interface CallTimer {
  CallTimer NONE = (operation, error, nanos) -> {};

  /** Called on the loop, only with the name of an operation that exists. */
  void record(String operation, @Nullable ApiException error, long nanos);
}

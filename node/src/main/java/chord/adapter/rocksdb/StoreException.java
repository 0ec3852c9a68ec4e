package chord.adapter.rocksdb;

import org.jspecify.annotations.Nullable;

/** The store cannot be opened, or has failed. Its message and advice are fit for an operator. */
public final class StoreException extends RuntimeException {
  private final String advice;

  StoreException(String happened, String advice, @Nullable Throwable cause) {
    super(happened, cause);
    this.advice = advice;
  }

  public String advice() {
    return advice;
  }
}

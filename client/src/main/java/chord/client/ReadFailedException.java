package chord.client;

/**
 * Carries the failure of a read out of a transaction's function. It has a type of its own so that a
 * failure of some other call in the function is never taken for the transaction's outcome.
 */
final class ReadFailedException extends RuntimeException {
  private final transient Outcome.Failure<?> failure;

  private ReadFailedException(Outcome.Failure<?> failure) {
    super(failure.toString());
    this.failure = failure;
  }

  /** What the read found, unless it failed. */
  static <R> R valueOf(Outcome<R> read) {
    if (read instanceof Outcome.Failure<R> failure) {
      throw new ReadFailedException(failure);
    }
    return read.orThrow();
  }

  Outcome.Failure<?> failure() {
    return failure;
  }
}

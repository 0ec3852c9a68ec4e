package chord.server;

import chord.adapter.rocksdb.StoreException;
import org.jspecify.annotations.Nullable;

/** A node could not start, or could not go on. Its message and advice are fit for an operator. */
public final class ServerException extends RuntimeException {
  /** Whose fault it is. */
  public enum Kind {
    /** The node cannot start as it was configured. */
    REFUSED,
    /** A running node met a broken machine or a bug. */
    FAILED
  }

  private final Kind kind;
  private final String advice;

  private ServerException(Kind kind, String happened, String advice, @Nullable Throwable cause) {
    super(happened, cause);
    this.kind = kind;
    this.advice = advice;
  }

  static ServerException refused(String happened, String advice) {
    return new ServerException(Kind.REFUSED, happened, advice, null);
  }

  static ServerException of(Kind kind, Throwable cause) {
    return cause instanceof StoreException store
        ? new ServerException(kind, String.valueOf(store.getMessage()), store.advice(), cause)
        : new ServerException(kind, "internal error: " + cause, "The node has stopped.", cause);
  }

  public Kind kind() {
    return kind;
  }

  /** What to do about it; perhaps empty. */
  public String advice() {
    return advice;
  }
}

package chord.adapter.rocksdb;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The store cannot be opened, or has failed. Its message and advice are fit for an operator. */
public final class StoreException extends RuntimeException {
  private final String advice;
  private final boolean damage;

  StoreException(String happened, String advice, @Nullable Throwable cause) {
    this(happened, advice, cause, false);
  }

  private StoreException(
      String happened, String advice, @Nullable Throwable cause, boolean damage) {
    super(happened, cause);
    this.advice = advice;
    this.damage = damage;
  }

  static StoreException damaged(Path directory, Exception cause) {
    return new StoreException(
        "the store in " + directory + " is damaged: " + cause.getMessage(),
        "Check the disk. The other nodes' copies can take the place of this store.",
        cause,
        true);
  }

  public String advice() {
    return advice;
  }

  /**
   * Whether stored bytes are corrupt or missing, so that starting again cannot help. A full disk, a
   * lack of permission or of file descriptors, a lock and a passing I/O error are not damage.
   */
  public boolean isDamage() {
    return damage;
  }
}

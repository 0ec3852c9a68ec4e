package chord.core.table.format;

import chord.core.port.Message;
import chord.core.replication.CommandOutcome.Unavailable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes are not the item, index entry, definition or decision that they should be. Replication
 * carries them unread, so this shows only where they are decoded. It must fail the work there, not
 * stop the node.
 */
public final class MalformedRecordException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;
  private static final String MALFORMED = "a stored record is malformed: ";

  public MalformedRecordException(String what, @Nullable Throwable cause) {
    super(MALFORMED + what, cause);
  }

  /** Whether a {@link #guard}, on any node, gave this answer. Trying again would then not help. */
  public static boolean isCauseOf(Message answer) {
    return answer instanceof Unavailable unavailable && unavailable.reason().startsWith(MALFORMED);
  }

  /** Wraps a callback that decodes before it acts, so that bad bytes go to {@code failed}. */
  public static <T extends @Nullable Object> Consumer<T> guard(
      Consumer<T> callback, Consumer<? super Unavailable> failed) {
    return input -> {
      try {
        callback.accept(input);
      } catch (MalformedRecordException malformed) {
        failed.accept(new Unavailable(String.valueOf(malformed.getMessage())));
      }
    };
  }
}

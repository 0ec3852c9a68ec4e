package chord.core.port;

/** What one node says to another. Each layer seals its own family of immutable records. */
public interface Message {
  /** Whether this small message should pass queued data, because silence is judged by it. */
  default boolean isUrgent() {
    return false;
  }

  /** Whether acting on this message twice could mislead its sender, so copies must be dropped. */
  default boolean isAtMostOnce() {
    return false;
  }
}

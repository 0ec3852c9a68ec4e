package chord.core.port;

import java.util.Arrays;
import java.util.List;

/**
 * What one node says to another: a {@link Request}, a reply, or a {@link OneWay} message. Each
 * layer seals its own family of immutable records.
 */
public interface Message {
  /** The classes at the bottom of a sealed hierarchy, each once. An unsealed type is its own. */
  static List<Class<?>> kindsOf(Class<?> family) {
    return family.isSealed() && family.isInterface()
        ? Arrays.stream(family.getPermittedSubclasses())
            .flatMap(type -> kindsOf(type).stream())
            .distinct()
            .toList()
        : List.of(family);
  }

  /** Whether this small message should overtake queued data, because failure detection times it. */
  default boolean isUrgent() {
    return false;
  }

  /**
   * Whether this message may go to any node of the ring, as a lookup's steps do, and so is no
   * reason for its two ends to remember each other.
   */
  default boolean isInPassing() {
    return false;
  }

  /** Whether acting on this message twice could mislead its sender, so copies must be dropped. */
  default boolean isAtMostOnce() {
    return false;
  }

  /**
   * Whether the answer counts towards a quorum. If so, neither end may have a store that was rolled
   * back, so each must have verified the other since its last start.
   */
  default boolean isVote() {
    return false;
  }

  /**
   * Whether this message only establishes who is at an address. A node handles it even before it
   * serves, and the failure detector does not count it as a sign of life.
   */
  default boolean isHandshake() {
    return false;
  }
}

package chord.sim.serializability;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction did with one key. It writes a key at most once, and its reads see the state
 * before it. An absent key, as every key is at first, reads as the empty list.
 *
 * @param elements the list that was read, the one element that was written, or none for a delete
 * @param version the one that was read or made, if the client was told. A key's versions grow
 */
public record Access(Kind kind, String key, List<String> elements, @Nullable Long version) {
  /** What was asked. */
  public enum Kind {
    READ,
    APPEND,
    /** Replaces the list by one of a single element. */
    PUT,
    DELETE
  }

  public static Access read(String key, List<String> list) {
    return new Access(Kind.READ, key, list, null);
  }

  public static Access append(String key, String element) {
    return new Access(Kind.APPEND, key, List.of(element), null);
  }

  public static Access put(String key, String element) {
    return new Access(Kind.PUT, key, List.of(element), null);
  }

  public static Access delete(String key) {
    return new Access(Kind.DELETE, key, List.of(), null);
  }

  public Access withVersion(@Nullable Long told) {
    return new Access(kind, key, elements, told);
  }

  public boolean isRead() {
    return kind == Kind.READ;
  }

  /** Of a long list only the end is shown. */
  @Override
  public String toString() {
    int hidden = Math.max(0, elements.size() - 4);
    String tail = String.join(" ", elements.subList(hidden, elements.size()));
    return switch (kind) {
      case READ -> "read " + key + " [" + (hidden > 0 ? "... " : "") + tail + "]";
      case APPEND -> "append " + key + " " + tail;
      case PUT -> "put " + key + " [" + tail + "]";
      case DELETE -> "delete " + key;
    };
  }
}

package chord.core.replication;

import chord.core.id.Bytes;

/**
 * What a user stores under a key.
 *
 * @param flags opaque to the store
 * @param origin the protocol that wrote it, numbered as in the public API, 0 to 255
 */
public record Value(Bytes bytes, int flags, int origin) {
  public Value {
    if (origin >>> 8 != 0) {
      throw new IllegalArgumentException("origin out of range: " + origin);
    }
  }

  public static Value of(Bytes bytes) {
    return new Value(bytes, 0, 0);
  }
}

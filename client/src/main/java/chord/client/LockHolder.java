package chord.client;

import chord.proto.v1.GetResponse;
import com.google.protobuf.ByteString;

/**
 * Who holds a lock, or leads an election.
 *
 * @param label what the holder says of itself, such as its address
 * @param token its fencing token, unsigned
 */
public record LockHolder(String label, long token) {
  /** The value of a lock's key: an id that no other acquisition has, a space and the label. */
  static ByteString value(String id, String label) {
    return ByteString.copyFromUtf8(id + " " + label);
  }

  /** Reads a lock's key, as a get or a {@link Outcome.Mismatch} of an acquisition gives it. */
  public static LockHolder of(GetResponse found) {
    String value = found.getValue().toStringUtf8();
    int space = value.indexOf(' ');
    return new LockHolder(space < 0 ? "" : value.substring(space + 1), found.getVersion());
  }
}

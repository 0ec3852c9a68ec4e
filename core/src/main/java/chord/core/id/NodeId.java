package chord.core.id;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A node's identity. It is drawn at random when the node's store is made, and kept there. */
public record NodeId(long bits) {
  /** Written out, so that comparing an id with itself need not read it. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof NodeId id && bits == id.bits);
  }

  @Override
  public int hashCode() {
    return Long.hashCode(bits);
  }

  @Override
  public String toString() {
    return HexFormat.of().toHexDigits(bits);
  }
}

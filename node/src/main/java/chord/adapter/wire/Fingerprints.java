package chord.adapter.wire;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The hash by which a request that comes again is told from another. */
public final class Fingerprints {
  private Fingerprints() {}

  /** A new SHA-256. */
  public static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java platform has SHA-256", e);
    }
  }
}

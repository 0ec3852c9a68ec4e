package chord.adapter.wire;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The hash by which a request that comes again is told from another. */
public final class Fingerprints {
  /** Only ever cloned, which is much cheaper than looking the algorithm up. */
  private static final MessageDigest SHA_256 = sha256();

  private Fingerprints() {}

  /** A new SHA-256. */
  public static MessageDigest newDigest() {
    try {
      return (MessageDigest) SHA_256.clone();
    } catch (CloneNotSupportedException e) {
      throw new AssertionError("the JDK's digests can be cloned", e);
    }
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java platform has SHA-256", e);
    }
  }
}

package chord.adapter.peer;

import io.grpc.Metadata;
import io.grpc.Status;
import java.util.Optional;

/**
 * The version of the peer protocol. Both ends of a stream name theirs in its headers, before any
 * message, and talk only if they agree.
 */
public final class PeerProtocol {
  /** Raise this with any change that a node of an earlier build would misread or refuse. */
  public static final int VERSION = 5;

  static final Metadata.Key<String> HEADER =
      Metadata.Key.of("chord-protocol", Metadata.ASCII_STRING_MARSHALLER);

  /** Why a stream was ended by this end. Its message is fit for the log. */
  static final class Mismatch extends Exception {
    private Mismatch(String theirs) {
      super(
          "it speaks %s, and this node version %s; run the same release of chord on every node"
              .formatted(theirs, VERSION));
    }

    Status status() {
      return Status.FAILED_PRECONDITION
          .withDescription("this node speaks version " + VERSION + " of the peer protocol")
          .withCause(this);
    }
  }

  private PeerProtocol() {}

  static Metadata headers() {
    Metadata headers = new Metadata();
    headers.put(HEADER, String.valueOf(VERSION));
    return headers;
  }

  static Optional<Mismatch> check(Metadata theirs) {
    String version = theirs.get(HEADER);
    if (String.valueOf(VERSION).equals(version)) {
      return Optional.empty();
    }
    return Optional.of(
        new Mismatch(
            version != null && version.matches("\\d{1,9}")
                ? "version " + version + " of the peer protocol"
                : "an earlier peer protocol, with no version"));
  }

  static Optional<String> explain(Status ended) {
    return Optional.ofNullable(ended.getCause())
        .filter(Mismatch.class::isInstance)
        .map(Throwable::getMessage);
  }
}

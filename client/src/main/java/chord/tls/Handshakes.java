package chord.tls;

import io.grpc.Status;
import io.grpc.netty.shaded.io.netty.handler.ssl.NotSslRecordException;
import java.nio.channels.ClosedChannelException;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Puts failed handshakes into an operator's words. */
public final class Handshakes {
  /** A TLS port says nothing to a plaintext caller, so this is all that the caller sees. */
  private static final Pattern HUNG_UP = Pattern.compile("Network closed|Connection reset");

  private Handshakes() {}

  /** What TLS may have to do with a connection that never came up, as said of the other side. */
  public static Optional<String> explain(Status status) {
    String fault = null;
    boolean hungUp = HUNG_UP.matcher(String.valueOf(status.getDescription())).find();
    for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
      String message = String.valueOf(cause.getMessage());
      if (cause instanceof RingTrust.Rejection) {
        return Optional.of("its certificate " + message);
      } else if (cause instanceof NotSslRecordException
          || message.contains("WRONG_VERSION_NUMBER")) {
        return Optional.of("it runs without TLS");
      } else if (cause instanceof SSLException) {
        fault = "it refused the TLS handshake; does its ca.crt cover this side's certificate?";
      }
      hungUp |= cause instanceof ClosedChannelException || HUNG_UP.matcher(message).find();
    }
    if (fault == null && hungUp) {
      fault = "it hung up at once; if it runs with --tls, this side needs --tls from the same CA";
    }
    return Optional.ofNullable(fault);
  }
}

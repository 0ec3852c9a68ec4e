package chord.proto;

import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;

/**
 * A node's promise that a failed call wrote nothing.
 *
 * <p>A status code cannot carry that promise, because gRPC uses the same codes when a connection
 * breaks after the write has happened. Only a node sets this trailer.
 */
public final class Refusal {
  public static final Metadata.Key<String> TRAILER =
      Metadata.Key.of("chord-refused", Metadata.ASCII_STRING_MARSHALLER);

  private Refusal() {}

  /** The error with which a node ends a call that wrote nothing, and never will. */
  public static StatusRuntimeException of(Status status) {
    Metadata trailers = new Metadata();
    trailers.put(TRAILER, "true");
    return status.asRuntimeException(trailers);
  }

  public static boolean isMarked(Metadata trailers) {
    return "true".equals(trailers.get(TRAILER));
  }
}

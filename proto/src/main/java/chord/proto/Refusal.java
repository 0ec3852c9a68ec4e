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

  /** Tells a passing overload from a full store, which has the same status code. */
  private static final Metadata.Key<String> OVERLOADED =
      Metadata.Key.of("chord-overloaded", Metadata.ASCII_STRING_MARSHALLER);

  private Refusal() {}

  /** The error with which a node ends a call that wrote nothing, and never will. */
  public static StatusRuntimeException of(Status status) {
    return status.asRuntimeException(marked(TRAILER));
  }

  /** A refusal that is worth trying again after a short pause. */
  public static StatusRuntimeException overloaded(String reason) {
    Metadata trailers = marked(TRAILER);
    trailers.merge(marked(OVERLOADED));
    return Status.RESOURCE_EXHAUSTED
        .withDescription("overloaded: " + reason)
        .asRuntimeException(trailers);
  }

  public static boolean isMarked(Metadata trailers) {
    return "true".equals(trailers.get(TRAILER));
  }

  public static boolean isOverload(Metadata trailers) {
    return "true".equals(trailers.get(OVERLOADED));
  }

  private static Metadata marked(Metadata.Key<String> key) {
    Metadata trailers = new Metadata();
    trailers.put(key, "true");
    return trailers;
  }
}

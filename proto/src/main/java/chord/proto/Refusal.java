package chord.proto;

import chord.proto.v1.Failure;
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
  public static Failure overload(String reason) {
    return Failure.newBuilder()
        .setCode(Status.Code.RESOURCE_EXHAUSTED.value())
        .setReason("overloaded: " + reason)
        .setRefused(true)
        .setOverloaded(true)
        .build();
  }

  /** The same as the error that ends a call. */
  public static StatusRuntimeException overloaded(String reason) {
    return toError(overload(reason));
  }

  /** The error that ends a call, with the failure's marks as trailers. */
  public static StatusRuntimeException toError(Failure failure) {
    Metadata trailers = failure.getRefused() ? marked(TRAILER) : new Metadata();
    if (failure.getOverloaded()) {
      trailers.merge(marked(OVERLOADED));
    }
    return statusOf(failure).asRuntimeException(trailers);
  }

  public static Status statusOf(Failure failure) {
    return Status.fromCodeValue(failure.getCode()).withDescription(failure.getReason());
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

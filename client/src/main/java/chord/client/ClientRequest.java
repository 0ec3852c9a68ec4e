package chord.client;

import chord.proto.v1.Answer;
import chord.proto.v1.IdentifyRequest;
import chord.proto.v1.IdentifyResponse;
import chord.proto.v1.Operation;
import chord.proto.v1.RingGrpc;
import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.grpc.protobuf.ProtoUtils;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A request, with its gRPC method and whether it is safe to send twice.
 *
 * @param piped how to send it over a {@link ClientPipeline}; null if its kind never goes there
 */
record ClientRequest<Q extends Message, R>(
    Kind kind, MethodDescriptor<Q, R> method, Q message, @Nullable Piped<Q, R> piped) {
  enum Kind {
    REPEATABLE,
    WRITE,
    /** A write with a token: however often it is sent, it takes effect once and has one verdict. */
    IDEMPOTENT_WRITE,

    /** A read that does not wait for a node that seems frozen. */
    URGENT_READ,

    /** The same for a write. Each try may take effect, and their effects merge without loss. */
    URGENT_WRITE;

    boolean isRead() {
      return this == REPEATABLE || this == URGENT_READ;
    }

    boolean isUrgent() {
      return this == URGENT_READ || this == URGENT_WRITE;
    }
  }

  /** How a kind of request, and its response, travel in a pipeline. */
  record Piped<Q, R>(
      Function<Q, ByteString> key, BiConsumer<Operation.Builder, Q> pack, Unpacker<R> unpack) {}

  /** Takes the response out of an answer. */
  interface Unpacker<R> {
    R apply(Answer answer) throws InvalidProtocolBufferException;
  }

  /** gRPC's standard health check. Any answer is a sign of life, so its body is not read. */
  static final ClientRequest<Empty, Empty> PROBE =
      new ClientRequest<>(
          Kind.REPEATABLE,
          MethodDescriptor.newBuilder(
                  ProtoUtils.marshaller(Empty.getDefaultInstance()),
                  ProtoUtils.marshaller(Empty.getDefaultInstance()))
              .setType(MethodDescriptor.MethodType.UNARY)
              .setFullMethodName("grpc.health.v1.Health/Check")
              .build(),
          Empty.getDefaultInstance(),
          new Piped<>(
              empty -> ByteString.EMPTY,
              (operation, empty) -> operation.setPing(true),
              answer -> Empty.getDefaultInstance()));

  /** Asks a node for its ring. The only request that is sent before the ring is chosen. */
  static final ClientRequest<IdentifyRequest, IdentifyResponse> IDENTIFY =
      new ClientRequest<>(
          Kind.REPEATABLE,
          RingGrpc.getIdentifyMethod(),
          IdentifyRequest.getDefaultInstance(),
          null);

  /** False if it needs a call of its own, for its kind or for its size. */
  boolean fitsPipeline() {
    return piped != null && ClientPipeline.fits(message);
  }

  /** The same read, for the sake of a request of this kind. */
  ClientRequest<Q, R> aheadOf(Kind next) {
    return next.isUrgent() ? new ClientRequest<>(Kind.URGENT_READ, method, message, piped) : this;
  }

  boolean isIdentify() {
    return message instanceof IdentifyRequest;
  }

  /** The key to route by, if this can go to its owner. */
  @Nullable ByteString key() {
    return piped == null ? null : piped.key().apply(message);
  }
}

package chord.adapter.grpc.flow;

import chord.adapter.access.GuardedNode;
import chord.adapter.grpc.codec.FailureCodec;
import chord.core.replication.Key;
import chord.core.replication.Recipient;
import chord.core.table.TableRequest;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.Failure;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import com.google.protobuf.Parser;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.util.function.BiConsumer;

/**
 * The client's end of one request: a unary call, or an operation of a pipeline. Before a large
 * value is fetched for it, the core has it reserve the room for the response.
 */
public abstract class Caller<R extends Message> implements Recipient {
  /** A response is this much larger than the value in it, at most. */
  private static final int FRAMING_BYTES = 1024;

  /** About how many times its size on the wire a request of small values takes once decoded. */
  private static final int DECODED_SIZE = 16;

  private final GuardedNode node;
  private final StreamBudget budget;
  private final Duration timeLeft;
  private int reserved;
  private int decoded;

  protected Caller(ServerPipeline pipeline, Duration timeLeft) {
    this(pipeline.node, pipeline.budget, timeLeft);
  }

  private Caller(GuardedNode node, StreamBudget budget, Duration timeLeft) {
    this.node = node;
    this.budget = budget;
    this.timeLeft = timeLeft;
  }

  /** The unary call of the current context. */
  public static <R extends Message> Caller<R> of(StreamObserver<R> call) {
    return new Caller<>(Gateway.current(), CallBudget.current(), Gateway.timeLeft()) {
      @Override
      public void answer(R response) {
        Gateway.answer(call, response);
      }

      @Override
      public void fail(Failure failure) {
        call.onError(Refusal.toError(failure));
      }
    };
  }

  protected final GuardedNode node() {
    return node;
  }

  /** How long the work may take. */
  public final Duration timeLeft() {
    return timeLeft;
  }

  /** Learns which key the request is about, before it ends. */
  public void concerns(Key key) {}

  /** The same for an item. */
  public void concerns(TableRequest.OfItem request) {}

  /**
   * Serves a request that came as bytes in a pipeline. A frame is too small for more fields than
   * the unary call admits, so none are counted.
   */
  public final <Q> void parse(Parser<Q> parser, ByteString piped, BiConsumer<Q, Caller<R>> serve) {
    try {
      serve.accept(parser.parseFrom(piped), this);
    } catch (InvalidProtocolBufferException e) {
      fail(
          FailureCodec.refusal(
              Status.INVALID_ARGUMENT, "the request is malformed or nests too deep"));
    }
  }

  public abstract void answer(R response);

  public abstract void fail(Failure failure);

  /** Holds the room that a request with items takes once decoded, if there is that much. */
  public final boolean reserveDecoded(Message request) {
    int size = request.getSerializedSize();
    int more = Math.min(DECODED_SIZE * size, Limits.MAX_MESSAGE_BYTES - size);
    if (budget.isOver() || !budget.hasRoom(size, more)) {
      return false;
    }
    budget.hold(more);
    decoded += more;
    return true;
  }

  /** A read has changed nothing, so it is refused if there is no room for its response. */
  public final void answerRead(R response) {
    if (maySend(response.getSerializedSize())) {
      answer(response);
    } else {
      fail(Refusal.overload(CallBudget.TOO_MUCH));
    }
  }

  /** Whether there is room to send a response of this size. Gives up what was reserved for it. */
  public final boolean maySend(int bytes) {
    boolean covered = reserved > 0 && bytes <= reserved + FRAMING_BYTES;
    unreserve();
    return covered || budget.maySend(bytes);
  }

  @Override
  public final Room reserve(int bytes) {
    unreserve();
    if (budget.isOver()) {
      return Room.NEVER;
    } else if (!budget.maySend(bytes)) {
      return Room.NOT_YET;
    }
    budget.hold(bytes);
    reserved = bytes;
    return Room.RESERVED;
  }

  /** Gives up all that the request holds, for one whose stream outlasts it. */
  protected final void release() {
    unreserve();
    if (decoded > 0) {
      budget.hold(-decoded);
      decoded = 0;
    }
  }

  private void unreserve() {
    if (reserved > 0) {
      budget.hold(-reserved);
      reserved = 0;
    }
  }
}

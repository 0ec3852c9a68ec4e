package chord.adapter.grpc.flow;

import chord.adapter.loop.Loop;
import chord.proto.Limits;
import com.google.protobuf.MessageLite;
import io.grpc.stub.ServerCallStreamObserver;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;

/**
 * Flow control for a client's two-way stream. The messages that become ready in one turn of the
 * loop leave in one frame. Nothing is read while the client does not keep up with them, so a
 * careless client is slowed down, not buffered for.
 *
 * @param <M> a message for the client
 * @param <F> a frame of them
 */
final class PacedStream<M extends MessageLite, F> {
  private final ServerCallStreamObserver<F> call;
  private final PipelineBudget budget;
  private final Loop loop;
  private final Function<List<M>, F> toFrame;
  private final Runnable afterFlush;
  private final Queue<M> waiting = new ArrayDeque<>();
  private long waitingBytes;

  /** Bytes that gRPC may still hold. */
  private long handedOver;

  private boolean readDue;
  private boolean flushDue;

  PacedStream(
      ServerCallStreamObserver<F> call,
      PipelineBudget budget,
      Loop loop,
      Function<List<M>, F> toFrame,
      Runnable afterFlush) {
    this.call = call;
    this.budget = budget;
    this.loop = loop;
    this.toFrame = toFrame;
    this.afterFlush = afterFlush;
    call.disableAutoRequest();
    call.setOnReadyHandler(this::flushSoon);
  }

  void send(M message) {
    if (!budget.isOver()) {
      waiting.add(message);
      waitingBytes += message.getSerializedSize();
      budget.hold(message.getSerializedSize());
      flushSoon();
    }
  }

  /** The bytes that wait here, or that gRPC may still hold. */
  long unread() {
    return waitingBytes + handedOver;
  }

  void flushSoon() {
    if (!flushDue) {
      flushDue = true;
      loop.whenIdle(this::flush);
    }
  }

  /** The message that {@link #readOn} asked for has come. */
  void onRead() {
    readDue = false;
  }

  /** Asks for the client's next message, if it is wanted and the client keeps up. */
  void readOn(boolean wanted) {
    if (budget.isOver()) {
      return;
    }
    boolean keepingUp = call.isReady();
    budget.setStalled(!keepingUp);
    if (keepingUp && wanted && !readDue) {
      readDue = true;
      call.request(1);
    }
  }

  /** Drops what waits, and sends no more. */
  void end() {
    budget.end();
    waiting.clear();
  }

  private void flush() {
    flushDue = false;
    while (!budget.isOver() && call.isReady()) {
      budget.release(handedOver);
      handedOver = 0;
      if (waiting.isEmpty()) {
        break;
      }
      call.onNext(nextFrame());
    }
    if (!budget.isOver()) {
      afterFlush.run();
    }
  }

  /** One message may pass the size of a frame, but not by enough to reach gRPC's limit. */
  private F nextFrame() {
    List<M> messages = new ArrayList<>();
    while (!waiting.isEmpty() && handedOver < Limits.MAX_FRAME_BYTES) {
      M message = waiting.remove();
      messages.add(message);
      handedOver += message.getSerializedSize();
    }
    waitingBytes -= handedOver;
    return toFrame.apply(messages);
  }
}

package chord.adapter.grpc.flow;

import chord.adapter.loop.Loop;
import chord.core.node.Node;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.Answer;
import chord.proto.v1.AnswerFrame;
import chord.proto.v1.Failure;
import chord.proto.v1.Greeting;
import chord.proto.v1.Operation;
import chord.proto.v1.OperationFrame;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The node's end of one client's stream of operations. The answers that become ready before the
 * loop is next idle leave in one frame. It asks for a frame only while the client keeps up with the
 * answers and has not too many operations open, so a careless client is slowed down, not buffered
 * for.
 */
public final class ServerPipeline implements StreamObserver<OperationFrame> {
  private static final int MAX_OPEN = 4096;
  private static final String BAD_FRAME =
      "a frame must be well formed, with at most 1,000 operations and 256 KiB";

  private final ServerCallStreamObserver<AnswerFrame> call;
  final PipelineBudget budget = PipelineBudget.current();
  private final Loop loop;
  private final BiConsumer<ServerPipeline, Operation> serve;
  private final Consumer<ServerPipeline> onEnd;
  private final Queue<Answer> answers = new ArrayDeque<>();

  /** Operations that have arrived and whose answers have not been handed to gRPC. */
  private int open;

  /** Bytes of answers that gRPC may still hold. */
  private long handedOver;

  private boolean frameWanted;
  private boolean flushDue;
  private boolean clientDone;

  public ServerPipeline(
      ServerCallStreamObserver<AnswerFrame> call,
      Loop loop,
      BiConsumer<ServerPipeline, Operation> serve,
      Consumer<ServerPipeline> onEnd) {
    this.call = call;
    this.loop = loop;
    this.serve = serve;
    this.onEnd = onEnd;
    call.disableAutoRequest();
    call.setOnReadyHandler(this::flushSoon);
    call.setOnCancelHandler(this::end);
  }

  /** Greets the client and starts to read. False if there is no room for another stream. */
  public boolean start(Node node) {
    if (!budget.enter(this::rejectFrame)) {
      return false;
    }
    Greeting.Builder greeting =
        Greeting.newBuilder()
            .setRingId(node.ringConfig().ring().toString())
            .setNode(node.self().id().bits());
    call.onNext(AnswerFrame.newBuilder().setGreeting(greeting).build());
    flushSoon();
    return true;
  }

  /** Turns the stream away, in place of {@link #start}. */
  public void refuse(Failure failure) {
    end();
    call.onError(Refusal.toError(failure));
  }

  /** Tells the client to send no more. What it has sent already is still answered. */
  public void goAway() {
    call.onNext(AnswerFrame.newBuilder().setGoAway(true).build());
  }

  public void send(Answer answer) {
    if (!budget.isOver()) {
      answers.add(answer);
      budget.hold(answer.getSerializedSize());
      flushSoon();
    }
  }

  @Override
  public void onNext(@Nullable OperationFrame frame) {
    frameWanted = false;
    if (frame == null
        || frame.getOperationsCount() > Limits.MAX_BATCH_ENTRIES
        || frame.getSerializedSize() > Limits.MAX_FRAME_BYTES) {
      rejectFrame();
    } else if (!budget.isOver()) {
      open += frame.getOperationsCount();
      frame.getOperationsList().forEach(operation -> serve.accept(this, operation));
      readOn();
    }
  }

  @Override
  public void onCompleted() {
    clientDone = true;
    flushSoon();
  }

  @Override
  public void onError(Throwable cancelled) {
    end();
  }

  private void flushSoon() {
    if (!flushDue) {
      flushDue = true;
      loop.whenIdle(this::flush);
    }
  }

  private void flush() {
    flushDue = false;
    while (!budget.isOver() && call.isReady()) {
      budget.release(handedOver);
      handedOver = 0;
      if (answers.isEmpty()) {
        break;
      }
      call.onNext(nextFrame());
    }
    if (!budget.isOver() && clientDone && open == 0) {
      end();
      call.onCompleted();
    }
    readOn();
  }

  /** One answer may pass the size of a frame, but not by enough to reach the message limit. */
  private AnswerFrame nextFrame() {
    AnswerFrame.Builder frame = AnswerFrame.newBuilder();
    while (!answers.isEmpty() && handedOver < Limits.MAX_FRAME_BYTES) {
      Answer answer = answers.remove();
      frame.addAnswers(answer);
      handedOver += answer.getSerializedSize();
      open--;
    }
    return frame.build();
  }

  private void readOn() {
    if (budget.isOver()) {
      return;
    }
    boolean keepingUp = call.isReady();
    budget.setStalled(!keepingUp);
    if (keepingUp && !frameWanted && open < MAX_OPEN) {
      frameWanted = true;
      call.request(1);
    }
  }

  /** Not a {@link Refusal}: the operations of earlier frames may still be written. */
  private void rejectFrame() {
    if (!budget.isOver()) {
      end();
      call.onError(Status.INVALID_ARGUMENT.withDescription(BAD_FRAME).asRuntimeException());
    }
  }

  private void end() {
    budget.end();
    answers.clear();
    onEnd.accept(this);
  }
}

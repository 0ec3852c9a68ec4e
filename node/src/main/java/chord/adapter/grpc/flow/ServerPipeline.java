package chord.adapter.grpc.flow;

import chord.adapter.access.GuardedNode;
import chord.adapter.loop.Loop;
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
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The node's end of one client's stream of operations. It reads no more while too many are open.
 */
public final class ServerPipeline implements StreamObserver<OperationFrame> {
  private static final int MAX_OPEN = 4096;
  private static final Duration GRACE = Duration.ofSeconds(3);
  private static final String BAD_FRAME =
      "a frame must be well formed, with at most 1,000 operations and 256 KiB";

  private final ServerCallStreamObserver<AnswerFrame> call;
  final GuardedNode node = Gateway.current();
  final PipelineBudget budget = PipelineBudget.current();
  private final Loop loop;
  private final PacedStream<Answer, AnswerFrame> stream;
  private final BiConsumer<ServerPipeline, Operation> serve;
  private final Consumer<ServerPipeline> onEnd;

  /** Operations that have arrived and whose answers have not been handed to gRPC. */
  private int open;

  private boolean clientDone;
  private boolean dismissed;

  public ServerPipeline(
      ServerCallStreamObserver<AnswerFrame> call,
      Loop loop,
      BiConsumer<ServerPipeline, Operation> serve,
      Consumer<ServerPipeline> onEnd) {
    this.call = call;
    this.loop = loop;
    this.stream = new PacedStream<>(call, budget, loop, this::frame, this::afterFlush);
    this.serve = serve;
    this.onEnd = onEnd;

    call.setOnCancelHandler(this::end);
  }

  /** Greets the client and starts to read. False if there is no room for another stream. */
  public boolean start() {
    if (!budget.enter(this::rejectFrame)) {
      return false;
    }
    Greeting.Builder greeting =
        Greeting.newBuilder()
            .setRingId(node.ring().ringConfig().ring().toString())
            .setNode(node.ring().self().id().bits());
    call.onNext(AnswerFrame.newBuilder().setGreeting(greeting).build());
    stream.flushSoon();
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

  /**
   * Ends the stream if its user has been removed. That user's operations are refused one by one
   * already, so the end waits a little, to leave the client in no doubt about those in flight.
   */
  public void dismissIfRemoved() {
    String denial = dismissed ? null : node.checkAdmitted();
    if (denial != null) {
      dismissed = true;
      Failure refusal = Refusal.denial(denial);
      call.onNext(AnswerFrame.newBuilder().setGoAway(true).setDenial(refusal).build());
      loop.after(GRACE, () -> abort(Refusal.statusOf(refusal)));
    }
  }

  public void send(Answer answer) {
    stream.send(answer);
  }

  @Override
  public void onNext(@Nullable OperationFrame frame) {
    stream.onRead();
    if (frame == null
        || frame.getOperationsCount() > Limits.MAX_BATCH_ENTRIES
        || frame.getSerializedSize() > Limits.MAX_FRAME_BYTES) {
      rejectFrame();
    } else if (!budget.isOver()) {
      open += frame.getOperationsCount();
      loop.runAsOneTask(
          () -> frame.getOperationsList().forEach(operation -> serve.accept(this, operation)));
      readOn();
    }
  }

  @Override
  public void onCompleted() {
    clientDone = true;
    stream.flushSoon();
  }

  @Override
  public void onError(Throwable cancelled) {
    end();
  }

  private AnswerFrame frame(List<Answer> answers) {
    open -= answers.size();
    return AnswerFrame.newBuilder().addAllAnswers(answers).build();
  }

  private void afterFlush() {
    if (clientDone && open == 0) {
      end();
      call.onCompleted();
    }
    readOn();
  }

  private void readOn() {
    stream.readOn(open < MAX_OPEN);
  }

  private void rejectFrame() {
    abort(Status.INVALID_ARGUMENT.withDescription(BAD_FRAME));
  }

  /** Not a {@link Refusal}: the operations of earlier frames may still be written. */
  private void abort(Status status) {
    if (!budget.isOver()) {
      end();
      call.onError(status.asRuntimeException());
    }
  }

  private void end() {
    stream.end();
    onEnd.accept(this);
  }
}

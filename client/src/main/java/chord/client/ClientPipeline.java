package chord.client;

import static java.util.Objects.requireNonNull;

import chord.proto.Limits;
import chord.proto.v1.Answer;
import chord.proto.v1.AnswerFrame;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.Operation;
import chord.proto.v1.OperationFrame;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One stream of operations to one node. Those asked for in one turn of the loop leave in one frame.
 *
 * <p>An operation waits here until gRPC has room for it, and is provably unsent until then. None is
 * sent before the greeting, after which gRPC no longer retries a stream by itself.
 */
final class ClientPipeline extends ClientCall.Listener<AnswerFrame> {
  /** More than an operation adds to its request. */
  private static final int OVERHEAD_BYTES = 40;

  private static final long STUCK_NANOS = Duration.ofSeconds(10).toNanos();
  private static final Status GONE = Status.UNAVAILABLE.withDescription("the node is stopping");

  private enum State {
    OPENING,
    OPEN,
    /** An operation was given up on. The node answers each, so it will be heard if it lives. */
    SILENT,
    /** It takes no more operations, but answers may still come. */
    RETIRED
  }

  private final NodeChannel peer;
  private final NodeChannels peers;
  private final ClientLoop loop;
  private final ClientCall<OperationFrame, AnswerFrame> call;
  private final Queue<Pending<?, ?>> unsent = new ArrayDeque<>();
  private final Map<Long, Pending<?, ?>> sent = new HashMap<>();
  private State state = State.OPENING;
  private long quietSince = System.nanoTime();

  /** When the stream was opened, or a frame last left while no answer was owed. */
  private long busySince = quietSince;

  private long lastId;
  private boolean flushDue;

  ClientPipeline(NodeChannel peer, Channel channel, NodeChannels peers, ClientLoop loop) {
    this.peer = peer;
    this.peers = peers;
    this.loop = loop;
    this.call = channel.newCall(KeyValueGrpc.getPipelineMethod(), CallOptions.DEFAULT);
  }

  static boolean fits(Message request) {
    return request.getSerializedSize() + OVERHEAD_BYTES <= Limits.MAX_FRAME_BYTES;
  }

  void start() {
    call.start(this, new Metadata());
    // Each answer was asked for, and is dealt with as it arrives.
    call.request(Integer.MAX_VALUE);
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  boolean isSilent() {
    return state == State.SILENT;
  }

  /** Gives the stream up if it has been of no use for long, and nobody waits on it. */
  void dropIfStuck() {
    if (!isOpen() && sent.isEmpty() && System.nanoTime() - quietSince > STUCK_NANOS) {
      drop("the node does not answer");
    }
  }

  <Q extends Message, R> Attempt send(
      ClientRequest<Q, R> request, long deadline, boolean wantRoute, Consumer<CallResult<R>> done) {
    Pending<Q, R> pending = new Pending<>(request, deadline, wantRoute, done);
    unsent.add(pending);
    if (!flushDue) {
      flushDue = true;
      loop.execute(this::onReady);
    }
    return pending;
  }

  @Override
  public void onReady() {
    flushDue = false;
    while (!unsent.isEmpty() && call.isReady()) {
      call.sendMessage(nextFrame());
    }
  }

  @Override
  public void onMessage(AnswerFrame frame) {
    if (state == State.OPENING
        && !(frame.hasGreeting() && peers.admit(peer, frame.getGreeting()))) {
      drop("not a node that the client is looking for");
    }
    if (state != State.RETIRED) {
      state = State.OPEN;
      peer.onHeard(busySince);
    }
    if (frame.getGoAway() && state != State.RETIRED) {
      while (frame.hasDenial() && !unsent.isEmpty()) {
        Pending<?, ?> denied = unsent.remove();
        loop.execute(
            () -> denied.onAnswer(Answer.newBuilder().setFailure(frame.getDenial()).build()));
      }
      retire(Status.OK, GONE);
      call.halfClose();
    }
    for (Answer answer : frame.getAnswersList()) {
      if (answer.hasRoute() && state == State.OPEN) {
        peers.learn(answer);
      }
      Pending<?, ?> pending = sent.remove(answer.getId());
      if (pending != null) {
        pending.onAnswer(answer);
      }
    }
  }

  /** The status is the stream's, so it proves nothing about an operation that was sent. */
  @Override
  public void onClose(Status status, Metadata trailers) {
    Status broken = status.isOk() ? GONE : status;
    retire(status, broken);
    List<Pending<?, ?>> lost = List.copyOf(sent.values());
    sent.clear();
    lost.forEach(pending -> pending.onLost(broken));
  }

  private OperationFrame nextFrame() {
    OperationFrame.Builder frame = OperationFrame.newBuilder();
    long now = System.nanoTime();
    if (sent.isEmpty() && isOpen()) {
      busySince = now;
    }
    int room = Limits.MAX_FRAME_BYTES;
    while (!unsent.isEmpty() && frame.getOperationsCount() < Limits.MAX_BATCH_ENTRIES) {
      room -= unsent.element().request.message().getSerializedSize() + OVERHEAD_BYTES;
      if (room < 0) {
        break;
      }
      Pending<?, ?> pending = unsent.remove();
      frame.addOperations(pending.depart(now));
      sent.put(pending.id, pending);
    }
    return frame.build();
  }

  private void drop(String why) {
    retire(Status.CANCELLED, Status.UNAVAILABLE.withDescription(why));
    call.cancel(why, null);
  }

  private void retire(Status ending, Status reason) {
    if (state != State.RETIRED) {
      state = State.RETIRED;
      peer.onPipelineRetired(ending);
      while (!unsent.isEmpty()) {
        Pending<?, ?> pending = unsent.remove();
        loop.execute(() -> pending.onLost(reason));
      }
    }
  }

  private final class Pending<Q extends Message, R> implements Attempt {
    private final long id = ++lastId;
    private final ClientRequest<Q, R> request;
    private final ClientRequest.Piped<Q, R> piped;
    private final long deadline;
    private final boolean wantRoute;
    private final Consumer<CallResult<R>> done;
    private boolean left;

    Pending(
        ClientRequest<Q, R> request,
        long deadline,
        boolean wantRoute,
        Consumer<CallResult<R>> done) {
      this.request = request;
      this.piped = requireNonNull(request.piped());
      this.deadline = deadline;
      this.wantRoute = wantRoute;
      this.done = done;
    }

    Operation depart(long now) {
      left = true;
      long micros = TimeUnit.NANOSECONDS.toMicros(deadline - now);
      Operation.Builder operation =
          Operation.newBuilder()
              .setId(id)
              .setTimeoutMicros((int) Math.max(1, Math.min(micros, Integer.MAX_VALUE)))
              .setWantRoute(wantRoute);
      piped.pack().accept(operation, request.message());
      return operation.build();
    }

    void onAnswer(Answer answer) {
      try {
        done.accept(
            answer.hasFailure()
                ? CallResult.ofFailure(answer.getFailure())
                : new CallResult.Verdict<>(new Outcome.Ok<>(piped.unpack().apply(answer))));
      } catch (InvalidProtocolBufferException e) {
        onLost(Status.INTERNAL.withDescription("the answer is malformed"));
      }
    }

    void onLost(Status status) {
      done.accept(left ? new CallResult.Inconclusive<>(status) : new CallResult.Unsent<>(status));
    }

    @Override
    public void cancel() {
      withdraw();
    }

    @Override
    public void expire() {
      if (withdraw()) {
        onLost(Status.DEADLINE_EXCEEDED);
      }
    }

    private boolean withdraw() {
      if (!left) {
        return unsent.remove(this);
      }
      boolean awaited = sent.remove(id) != null;
      if (awaited && state == State.OPEN) {
        state = State.SILENT;
        quietSince = System.nanoTime();
        peer.onSilent();
      }
      return awaited;
    }
  }
}

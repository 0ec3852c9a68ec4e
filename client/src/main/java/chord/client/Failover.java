package chord.client;

import chord.client.ClientRequest.Kind;
import chord.proto.Limits;
import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request to node after node until one gives a final answer. A key's owner comes first.
 *
 * <p>The next peer is tried as soon as one fails, and also when one stays silent, since a frozen
 * process still accepts connections. A read is hedged: it races on all the peers tried. A write
 * must not run twice, so only probes race: the write goes to one peer that has just shown life, and
 * on to another only with proof that the first wrote nothing.
 *
 * <p>When all have failed and some were only overloaded, those are tried again after a random pause
 * that grows, for as long as the deadline allows.
 *
 * <p>A write with a token is hedged as a read is. Once a try may have taken effect, a refusal of
 * another proves nothing, so all peers are tried in rounds until one gives the verdict. A large one
 * is hedged only once half of its time has gone: it is slow when the ring is busy, and each copy
 * makes that worse.
 *
 * <p>An urgent request moves on as soon as the peers that have it {@linkplain Pulse seem frozen},
 * and never for mere slowness, since each try of such a write may leave a sibling. For the same
 * reason only a few of its tries may be in doubt.
 */
final class Failover<R> extends ClientLoop.TimedCall {
  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(20).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofSeconds(1).toNanos();

  private static final int MOST_TRIES_IN_DOUBT = 3;
  private static final String TOO_BUSY =
      "the client was too busy to send it in time; start fewer requests at once";

  private final NodeChannels peers;
  private final ClientLoop loop;
  private final ClientRequest<?, R> request;
  private final long deadline;
  private final CompletableFuture<Outcome<R>> result = new CompletableFuture<>();

  private final Queue<NodeChannel> probed = new ArrayDeque<>(0);
  private final Map<NodeChannel, Attempt> inFlight = new HashMap<>(2);
  private final List<NodeChannel> overloaded = new ArrayList<>();
  private final Map<NodeChannel, String> misses = new LinkedHashMap<>();
  private @Nullable NodeChannel owner;
  private @Nullable Queue<NodeChannel> untried;
  private Runnable giveRoomBack = () -> {};
  private long wakeAt;

  /** While a large write is under way, no other try starts before this. */
  private OptionalLong nextCopyAt = OptionalLong.empty();

  private long pauseNanos = FIRST_PAUSE_NANOS;
  private boolean pausing;
  private @Nullable Outcome<R> outcome;

  /** Why a try of a write may have taken effect. */
  private @Nullable String doubt;

  /** The tries of an urgent write that have been sent, and not refused. */
  private int triesInDoubt;

  private boolean writing;
  private boolean peerAnswered;

  Failover(NodeChannels peers, ClientLoop loop, ClientRequest<?, R> request, Duration timeout) {
    this.peers = peers;
    this.loop = loop;
    this.request = request;
    this.deadline = System.nanoTime() + timeout.toNanos();
  }

  /** May be called from any thread. All the rest runs on the loop. */
  CompletableFuture<Outcome<R>> start() {
    if (!loop.execute(this::beginWhenThereIsRoom)) {
      endUnsent();
    }
    return result;
  }

  @Override
  long wakeAt() {
    return wakeAt;
  }

  /** The hedge delay, a pause or the whole timeout has run out. */
  @Override
  void wake() {
    wakeAt = deadline;
    step(
        () -> {
          pausing = false;
          if (request.kind().isUrgent()) {
            wakeAfter(Pulse.CHECK_NANOS);
            if (!inFlight.keySet().stream().allMatch(NodeChannel::seemsFrozen)) {
              return;
            }
            writing = false;
          }
          if (awaitsHedgedWrite() && untried().isEmpty()) {
            untried().addAll(idlePeers());
          }
          moveOn();
        });
    if (deadline - System.nanoTime() <= 0) {
      List.copyOf(inFlight.values()).forEach(Attempt::expire);
    }
  }

  /** A pipeline has flow control of its own. */
  private void beginWhenThereIsRoom() {
    if (!isLarge()) {
      beginUnlessClosed();
      return;
    }
    Consumer<Runnable> admitted =
        giveBack -> {
          giveRoomBack = giveBack;
          beginUnlessClosed();
        };
    int bytes = request.message().getSerializedSize();
    peers.window().enter(bytes, deadline - peers.hedgeNanos(), admitted, this::endUnsent);
  }

  private boolean isLarge() {
    return request.message().getSerializedSize() > Limits.MAX_FRAME_BYTES;
  }

  private void beginUnlessClosed() {
    if (loop.isClosed()) {
      endUnsent();
    } else if (peers.ring().isMade() || request.isIdentify()) {
      step(this::beginFirst);
    } else {
      peers.ring().make(request.kind(), this::onRingChosen);
    }
  }

  private void onRingChosen(Outcome<String> ring) {
    if (ring instanceof Outcome.Unavailable<String> none) {
      complete(new Outcome.Unavailable<>(none.reason(), none.peerAnswered()));
    } else if (ring instanceof Outcome.Invalid<String> denied) {
      complete(new Outcome.Invalid<>(denied.reason(), OptionalInt.empty(), true));
    } else {
      beginUnlessClosed();
    }
  }

  private void endUnsent() {
    complete(new Outcome.Unavailable<>(loop.isClosed() ? "the client is closed" : TOO_BUSY, false));
  }

  private void complete(Outcome<R> last) {
    giveRoomBack.run();
    result.complete(last);
  }

  private void beginFirst() {
    if (deadline - System.nanoTime() <= 0) {
      outcome = new Outcome.Unavailable<>(TOO_BUSY, false);
      return;
    }
    ByteString key = request.key();
    NodeChannel known = key == null ? null : peers.ownerOf(key);
    owner = known != null && (known.isGiven() || request.fitsPipeline()) ? known : null;
    begin(owner != null ? owner : untried().remove());
  }

  /** Runs an event, and ends the request if it has an outcome or nothing left to wait for. */
  private void step(Runnable event) {
    if (outcome != null) {
      return;
    }
    event.run();
    if (outcome == null && inFlight.isEmpty() && !pausing && !backOff()) {
      outcome =
          doubt != null
              ? new Outcome.Unknown<>(doubt)
              : new Outcome.Unavailable<>(String.join("; ", misses.values()), peerAnswered);
    }
    if (outcome != null) {
      inFlight.values().forEach(Attempt::cancel);
      loop.forget(this);
      complete(outcome);
    }
  }

  /** Most requests end at the owner, and never need the others. */
  private Queue<NodeChannel> untried() {
    if (untried == null) {
      untried = peers.inOrder(owner, request.fitsPipeline());
    }
    return untried;
  }

  /**
   * A user can be removed between two tries, so the denial of one proves nothing of the other. Nor
   * does any refusal of an urgent write.
   */
  private boolean mayHaveWritten(Outcome.Failure<R> refused) {
    return triesInDoubt > 0 || (refused.isDenied() && (doubt != null || awaitsHedgedWrite()));
  }

  private boolean awaitsHedgedWrite() {
    return request.kind() == Kind.IDEMPOTENT_WRITE && !inFlight.isEmpty();
  }

  /** The peers of a new round, which takes in those that were overloaded. */
  private List<NodeChannel> idlePeers() {
    overloaded.clear();
    return peers.inOrder(null, request.fitsPipeline()).stream()
        .filter(peer -> !inFlight.containsKey(peer))
        .toList();
  }

  private void begin(NodeChannel peer) {
    if (request.kind().isRead() || peer.isFresh()) {
      sendRequest(peer);
    } else {
      send(peer, ClientRequest.PROBE, reply -> onProbeReply(peer, reply));
    }
    wakeAfter(request.kind().isUrgent() ? Pulse.CHECK_NANOS : peers.hedgeNanos());
  }

  private void wakeAfter(long nanos) {
    long wanted = System.nanoTime() + nanos;
    boolean committed = writing && !request.kind().isUrgent();
    wakeAt = committed || wanted - deadline > 0 ? deadline : wanted;
    loop.watch(this);
  }

  private void moveOn() {
    // A write sent at the last moment would only turn "unavailable" into "outcome unknown".
    if (writing || triesInDoubt >= MOST_TRIES_IN_DOUBT || !peers.allowsAnotherTry(deadline)) {
      return;
    }
    long wait = nextCopyAt.isEmpty() ? 0 : nextCopyAt.getAsLong() - System.nanoTime();
    if (wait > 0) {
      wakeAfter(wait);
    } else if (!probed.isEmpty()) {
      sendRequest(probed.remove());
    } else if (!untried().isEmpty()) {
      begin(untried().remove());
    }
  }

  /** Schedules another round of the peers worth it. False if there is none, or no time. */
  private boolean backOff() {
    long pause = ThreadLocalRandom.current().nextLong(pauseNanos / 2, pauseNanos);
    boolean seeksVerdict = doubt != null && request.kind() == Kind.IDEMPOTENT_WRITE;
    if ((!seeksVerdict && overloaded.isEmpty()) || !peers.allowsAnotherTry(deadline - pause)) {
      return false;
    }
    pausing = true;
    pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
    untried().addAll(seeksVerdict ? idlePeers() : overloaded);
    overloaded.clear();
    wakeAfter(pause);
    return true;
  }

  private void onProbeReply(NodeChannel peer, CallResult<Empty> reply) {
    if (reply instanceof CallResult.Miss<Empty> miss && !isUnimplemented(miss)) {
      onMiss(peer, miss);
    } else if (loop.isClosed() || deadline - System.nanoTime() <= 0) {
      onMiss(peer, new CallResult.Unsent<>(Status.DEADLINE_EXCEEDED));
    } else if (writing) {
      probed.add(peer);
    } else {
      sendRequest(peer);
    }
  }

  private void sendRequest(NodeChannel peer) {
    writing = request.kind() == Kind.WRITE || request.kind() == Kind.URGENT_WRITE;
    triesInDoubt += request.kind() == Kind.URGENT_WRITE ? 1 : 0;
    if (request.kind() == Kind.IDEMPOTENT_WRITE && isLarge()) {
      nextCopyAt = OptionalLong.of(deadline - (deadline - System.nanoTime()) / 2);
    }
    send(peer, request, reply -> onReply(peer, reply));
  }

  private void onReply(NodeChannel peer, CallResult<R> reply) {
    writing = false;
    nextCopyAt = OptionalLong.empty();
    if (request.kind() == Kind.URGENT_WRITE && !(reply instanceof CallResult.Inconclusive)) {
      triesInDoubt--;
    }
    if (reply instanceof CallResult.Verdict<R> verdict) {
      peers.prefer(peer);
      outcome = verdict.outcome();
      if (outcome instanceof Outcome.Failure<R> refused && mayHaveWritten(refused)) {
        outcome = new Outcome.Unknown<>(refused.reason() + ", and another try went unanswered");
      }
    } else if (!request.kind().isRead() && reply instanceof CallResult.Inconclusive<R> lost) {
      peers.avoid(peer);
      doubt = peer.address() + ": " + lost.reason();
      if (request.kind() == Kind.WRITE) {
        outcome = new Outcome.Unknown<>(doubt);
      } else {
        onMiss(peer, lost);
      }
    } else {
      onMiss(peer, (CallResult.Miss<R>) reply);
    }
  }

  private void onMiss(NodeChannel peer, CallResult.Miss<?> miss) {
    peerAnswered |= miss instanceof CallResult.Refused;
    if (miss instanceof CallResult.Refused<?> refused && refused.overloaded()) {
      overloaded.add(peer);
    }
    misses.put(peer, peer.address() + ": " + miss.reason());
    if (awaitsHedgedWrite()) {
      wakeAfter(peers.hedgeNanos());
    }
    moveOn();
  }

  private static boolean isUnimplemented(CallResult<?> reply) {
    return reply instanceof CallResult.Miss<?> miss
        && miss.status().getCode() == Status.Code.UNIMPLEMENTED;
  }

  private <B> void send(NodeChannel peer, ClientRequest<?, B> sent, Consumer<CallResult<B>> then) {
    Consumer<CallResult<B>> onReply =
        reply ->
            step(
                () -> {
                  inFlight.remove(peer);
                  then.accept(reply);
                });
    inFlight.put(peer, peer.send(sent, deadline, !peer.equals(owner), onReply));
  }
}

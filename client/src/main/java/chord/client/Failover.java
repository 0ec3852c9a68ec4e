package chord.client;

import com.google.protobuf.Empty;
import io.grpc.ClientCall;
import io.grpc.Deadline;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request, taken from peer to peer until one gives a verdict.
 *
 * <p>The next peer is tried as soon as one fails, and also when one stays silent, since a frozen
 * process still accepts connections. A read simply races on all the peers tried. A write must not
 * run twice, so only probes race: the write goes to one peer that has just shown life, and on to
 * another only with proof that the first wrote nothing.
 *
 * <p>When all have failed and some were only overloaded, those are tried again after a random pause
 * that grows, for as long as the deadline allows.
 */
final class Failover<Q, R> {
  enum Kind {
    REPEATABLE,
    WRITE
  }

  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(20).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofSeconds(1).toNanos();

  private final Peers peers;
  private final Kind kind;
  private final MethodDescriptor<Q, R> method;
  private final Q request;
  private final Deadline deadline;
  private final CompletableFuture<Outcome<R>> result = new CompletableFuture<>();

  private final Queue<Peer> untried;
  private final Queue<Peer> probed = new ArrayDeque<>();
  private final Map<Peer, ClientCall<?, ?>> inFlight = new HashMap<>();
  private final List<Peer> overloaded = new ArrayList<>();
  private final Map<Peer, String> misses = new LinkedHashMap<>();
  private long pauseNanos = FIRST_PAUSE_NANOS;
  private boolean pausing;
  private @Nullable Future<?> patience;
  private @Nullable Outcome<R> outcome;
  private boolean writing;
  private boolean peerAnswered;

  Failover(Peers peers, Kind kind, MethodDescriptor<Q, R> method, Q request, Deadline deadline) {
    this.peers = peers;
    this.kind = kind;
    this.method = method;
    this.request = request;
    this.deadline = deadline;
    this.untried = peers.inOrder();
  }

  CompletableFuture<Outcome<R>> start() {
    step(() -> begin(untried.remove()));
    return result;
  }

  /** Runs an event under the lock, and the caller's continuations outside it. */
  private void step(Runnable event) {
    Outcome<R> reached;
    synchronized (this) {
      if (outcome != null) {
        return;
      }
      event.run();
      if (outcome == null && inFlight.isEmpty() && !pausing && !backOff()) {
        outcome = new Outcome.Unavailable<>(String.join("; ", misses.values()), peerAnswered);
      }
      reached = outcome;
      if (reached == null) {
        return;
      }
      stopWaiting();
      inFlight.values().forEach(call -> call.cancel("another peer answered", null));
    }
    result.complete(reached);
  }

  private void begin(Peer peer) {
    if (kind == Kind.REPEATABLE || peer.isFresh()) {
      sendRequest(peer);
    } else {
      send(peer, Peer.PROBE, Empty.getDefaultInstance(), reply -> onProbeReply(peer, reply));
    }
    stopWaiting();
    if (!writing && !untried.isEmpty()) {
      patience = peers.afterPatience(() -> step(this::moveOn));
    }
  }

  private void moveOn() {
    // A write sent at the last moment would only turn "unavailable" into "outcome unknown".
    if (writing || !peers.allowsAnotherTry(deadline)) {
      return;
    }
    if (!probed.isEmpty()) {
      sendRequest(probed.remove());
    } else if (!untried.isEmpty()) {
      begin(untried.remove());
    }
  }

  /** Schedules another round of the overloaded peers. False if there is none, or no time. */
  private boolean backOff() {
    long pause = ThreadLocalRandom.current().nextLong(pauseNanos / 2, pauseNanos);
    if (overloaded.isEmpty()
        || !peers.allowsAnotherTry(deadline.offset(-pause, TimeUnit.NANOSECONDS))) {
      return false;
    }
    stopWaiting();
    pausing = true;
    pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
    untried.addAll(overloaded);
    overloaded.clear();
    // Not on the client's timer: if that is closed meanwhile, this call must still end.
    CompletableFuture.delayedExecutor(pause, TimeUnit.NANOSECONDS)
        .execute(() -> step(this::resume));
    return true;
  }

  private void resume() {
    pausing = false;
    moveOn();
  }

  private void onProbeReply(Peer peer, Reply<Empty> reply) {
    if (reply instanceof Reply.Miss<Empty> miss
        && miss.status().getCode() != Status.Code.UNIMPLEMENTED) {
      onMiss(peer, miss);
    } else if (writing) {
      probed.add(peer);
    } else {
      sendRequest(peer);
    }
  }

  private void sendRequest(Peer peer) {
    writing = kind == Kind.WRITE;
    send(peer, method, request, reply -> onReply(peer, reply));
  }

  private void onReply(Peer peer, Reply<R> reply) {
    writing = false;
    if (reply instanceof Reply.Verdict<R> verdict) {
      peers.prefer(peer);
      outcome = verdict.outcome();
    } else if (kind == Kind.WRITE && reply instanceof Reply.Inconclusive<R> lost) {
      peers.avoid(peer);
      outcome = new Outcome.Unknown<>(peer.address() + ": " + lost.reason());
    } else {
      onMiss(peer, (Reply.Miss<R>) reply);
    }
  }

  private void onMiss(Peer peer, Reply.Miss<?> miss) {
    peerAnswered |= miss instanceof Reply.Refused;
    if (miss instanceof Reply.Refused<?> refused && refused.overloaded()) {
      overloaded.add(peer);
    }
    misses.put(peer, peer.address() + ": " + miss.reason());
    moveOn();
  }

  private <A, B> void send(
      Peer peer, MethodDescriptor<A, B> called, A message, Consumer<Reply<B>> then) {
    Consumer<Reply<B>> onReply =
        reply ->
            step(
                () -> {
                  inFlight.remove(peer);
                  then.accept(reply);
                });
    inFlight.put(peer, peer.send(called, message, deadline, onReply));
  }

  private void stopWaiting() {
    if (patience != null) {
      patience.cancel(false);
    }
  }
}

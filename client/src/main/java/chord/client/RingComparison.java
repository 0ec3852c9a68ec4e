package chord.client;

import static java.util.stream.Collectors.joining;

import chord.proto.v1.IdentifyResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Asks all the given peers for their rings, because the first to answer is alone in its own.
 *
 * <p>The first peer that is not alone decides. The lone node's ring is used if no peer names
 * another. A peer that is down counts for nothing at once; one that is silent or still starting,
 * when the wait is over.
 */
final class RingComparison extends ClientLoop.TimedCall {
  private static final long LONGEST_WAIT_NANOS = Duration.ofSeconds(2).toNanos();
  private static final long ASK_AGAIN_NANOS = Duration.ofMillis(100).toNanos();

  private final NodeChannels peers;
  private final ClientLoop loop;
  private final String loneRing;
  private final long waitUntil;
  private final Consumer<Outcome<String>> done;
  private final Map<NodeChannel, Attempt> inFlight = new HashMap<>();
  private final List<NodeChannel> notServing = new ArrayList<>();
  private final Map<NodeChannel, String> loneNodes = new LinkedHashMap<>();
  private long wakeAt;
  private boolean ended;

  /** Leaves at least half of the time before {@code deadline} to the request itself. */
  RingComparison(
      NodeChannels peers,
      ClientLoop loop,
      String loneRing,
      long deadline,
      Consumer<Outcome<String>> done) {
    this.peers = peers;
    this.loop = loop;
    this.loneRing = loneRing;
    this.done = done;
    long now = System.nanoTime();
    this.waitUntil = now + Math.min(LONGEST_WAIT_NANOS, (deadline - now) / 2);
  }

  void start() {
    ask(peers.given());
  }

  @Override
  long wakeAt() {
    return wakeAt;
  }

  @Override
  void wake() {
    List<NodeChannel> again = List.copyOf(notServing);
    notServing.clear();
    ask(again);
  }

  private void ask(List<NodeChannel> some) {
    if (loop.isClosed() || System.nanoTime() - waitUntil >= 0) {
      end(amongLoneNodes());
      return;
    }
    for (NodeChannel peer : some) {
      inFlight.put(
          peer, peer.send(ClientRequest.IDENTIFY, waitUntil, false, r -> onReply(peer, r)));
    }
    wakeAt = System.nanoTime() + ASK_AGAIN_NANOS;
    loop.watch(this);
  }

  private void onReply(NodeChannel peer, CallResult<IdentifyResponse> reply) {
    if (ended) {
      return;
    }
    inFlight.remove(peer);
    if (reply instanceof CallResult.Verdict<IdentifyResponse> verdict
        && verdict.outcome() instanceof Outcome.Ok<IdentifyResponse> ok) {
      if (!ok.value().getAlone()) {
        peers.prefer(peer);
        end(new Outcome.Ok<>(ok.value().getRingId()));
        return;
      }
      loneNodes.put(peer, ok.value().getRingId());
    } else if (reply instanceof CallResult.Refused) {
      notServing.add(peer);
    }
    if (inFlight.isEmpty() && notServing.isEmpty()) {
      end(amongLoneNodes());
    }
  }

  private Outcome<String> amongLoneNodes() {
    if (loneNodes.values().stream().allMatch(loneRing::equals)) {
      return new Outcome.Ok<>(loneRing);
    }
    String rings =
        loneNodes.entrySet().stream()
            .map(node -> node.getKey().address() + " is alone in ring " + node.getValue())
            .collect(joining(", "));
    return new Outcome.Unavailable<>(
        "the peers belong to different rings, so name only those of the one you mean: " + rings,
        true);
  }

  private void end(Outcome<String> outcome) {
    if (!ended) {
      ended = true;
      inFlight.values().forEach(Attempt::cancel);
      done.accept(outcome);
      loop.forget(this);
    }
  }
}

package chord.core.replication.leader.quorum;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Request;
import chord.core.port.Scheduler;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.rpc.Failure;
import chord.core.rpc.FailureDetector;
import chord.core.rpc.ReplyTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends a request to several replicas, and ends as soon as enough have accepted, or cannot. */
final class Round<R extends Message> {
  /** Hears of every target that does not accept, also after the round has ended. */
  interface Listener {
    /** Must run {@code retry} if the request is worth sending again, and else {@code giveUp}. */
    void onRefused(Peer peer, Refused refusal, Runnable retry, Runnable giveUp);

    void onMissed(Peer peer);

    /** The round has ended before these targets did. Each will yet accept late, or be missed. */
    void onEnded(List<Peer> pending);

    void onAcceptedLate(Peer peer);
  }

  private static final int ATTEMPTS = 3;

  /** A write that is given up may end in doubt, so it is worth waiting out a full queue. */
  private static final int ATTEMPTS_WHEN_BUSY = 8;

  /** What is needed only until the round ends. */
  private record Open<R>(
      QuorumTracker<R> tracker, Consumer<QuorumTracker<R>> done, List<Runnable> withdrawals) {}

  private final WriteBatcher batcher;
  private final FailureDetector detector;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Listener listener;

  /** Null once it has ended, so that a slow target pins neither the replies nor the caller. */
  private @Nullable Open<R> open;

  Round(
      WriteBatcher batcher,
      FailureDetector detector,
      Scheduler scheduler,
      Settings settings,
      Listener listener,
      QuorumTracker<R> tracker,
      Consumer<QuorumTracker<R>> done) {
    this.batcher = batcher;
    this.detector = detector;
    this.scheduler = scheduler;
    this.settings = settings;
    this.listener = listener;
    this.open = new Open<>(tracker, done, new ArrayList<>(0));
  }

  /** There must be at least one target. */
  void start(Function<Peer, Request<R>> request) {
    for (Peer peer : requireNonNull(open).tracker().pending()) {
      send(peer, request.apply(peer), 1);
    }
  }

  private void send(Peer peer, Request<R> request, int attempt) {
    Runnable withdraw =
        batcher.call(peer, request, reply -> onReply(peer, request, attempt, reply));
    if (withdraw != null && open != null) {
      open.withdrawals().add(withdraw);
    } else if (withdraw != null) {
      withdraw.run();
    }
  }

  private void onReply(Peer peer, Request<R> request, int attempt, Message reply) {
    Class<R> acceptance = ReplyTypes.of(request);
    if (acceptance.isInstance(reply)) {
      if (open != null) {
        open.tracker().accept(peer, acceptance.cast(reply));
        endIfDecided(open);
      } else {
        listener.onAcceptedLate(peer);
      }
    } else if (reply instanceof Refused refusal) {
      listener.onRefused(
          peer,
          refusal,
          () -> retryIf(attempt < ATTEMPTS, peer, request, attempt),
          () -> miss(peer));
    } else if (reply == Failure.LATE || reply == Failure.SILENT) {
      if (open != null) {
        open.tracker().doubt();
      }
      // A connection that broke may be back at once, so even silence earns one more try.
      boolean triesLeft = reply == Failure.LATE ? attempt < ATTEMPTS : attempt == 1;
      retryIf(open != null && triesLeft, peer, request, attempt);
    } else if (open == null || detector.isSilent(peer)) {
      miss(peer);
    } else {
      // A full queue, here or there, may have drained in a moment.
      boolean triesLeft = attempt < ATTEMPTS_WHEN_BUSY;
      scheduler.after(
          settings.moment().multipliedBy(10L * attempt),
          () ->
              retryIf(
                  open != null && triesLeft && !detector.isSilent(peer), peer, request, attempt));
    }
  }

  private void retryIf(boolean worthIt, Peer peer, Request<R> request, int attempt) {
    if (worthIt) {
      send(peer, request, attempt + 1);
    } else {
      miss(peer);
    }
  }

  private void miss(Peer peer) {
    listener.onMissed(peer);
    if (open != null) {
      open.tracker().miss(peer);
      endIfDecided(open);
    }
  }

  private void endIfDecided(Open<R> round) {
    QuorumTracker<R> tracker = round.tracker();
    // A failed round still waits for live nodes: if they refuse too, it surely had no effect.
    if (tracker.isReached() || (tracker.isHopeless() && !isAnyAlive(tracker.pending()))) {
      open = null;
      listener.onEnded(tracker.pending());
      round.withdrawals().forEach(Runnable::run);
      round.done().accept(tracker);
    }
  }

  private boolean isAnyAlive(List<Peer> peers) {
    for (Peer peer : peers) {
      if (!detector.isSilent(peer)) {
        return true;
      }
    }
    return false;
  }
}

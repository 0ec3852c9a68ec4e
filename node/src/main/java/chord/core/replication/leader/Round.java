package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import java.util.function.Consumer;
import java.util.function.Function;

/** Sends a request to several replicas, and ends as soon as enough have accepted, or cannot. */
final class Round {
  /** Hears of every target that does not accept, also after the round has ended. */
  interface Setbacks {
    /** Must tell {@code retry} whether the request is worth sending again. */
    void onRefused(Peer peer, Refused refusal, Consumer<Boolean> retry);

    void onMissed(Peer peer);
  }

  private static final int ATTEMPTS = 3;

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Function<Peer, Message> request;
  private final Class<? extends Message> acceptance;
  private final Setbacks setbacks;
  private final Tally tally;
  private final Consumer<Tally> done;
  private boolean ended;

  Round(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      Function<Peer, Message> request,
      Class<? extends Message> acceptance,
      Setbacks setbacks,
      Tally tally,
      Consumer<Tally> done) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.request = request;
    this.acceptance = acceptance;
    this.setbacks = setbacks;
    this.tally = tally;
    this.done = done;
  }

  /** There must be at least one target. */
  void start() {
    tally.pending().forEach(peer -> send(peer, 1));
  }

  private void send(Peer peer, int attempt) {
    rpc.call(
        peer, request.apply(peer), settings.roundTimeout(), reply -> onReply(peer, attempt, reply));
  }

  private void onReply(Peer peer, int attempt, Message reply) {
    if (acceptance.isInstance(reply)) {
      count(() -> tally.accept(peer, reply));
    } else if (reply instanceof Refused refusal) {
      setbacks.onRefused(peer, refusal, retry -> retryIf(retry, peer, attempt));
    } else if (reply == Failure.LATE || reply == Failure.SILENT) {
      tally.doubt();
      // A connection that broke may be back at once, so even silence earns one more try.
      retryIf(!ended && (reply == Failure.LATE || attempt == 1), peer, attempt);
    } else if (ended || rpc.contacts().isSilent(peer)) {
      retryIf(false, peer, attempt);
    } else {
      // A full queue, here or there, may have drained in a moment.
      scheduler.after(
          settings.moment().multipliedBy(10L * attempt),
          () -> retryIf(!ended && !rpc.contacts().isSilent(peer), peer, attempt));
    }
  }

  private void retryIf(boolean worthIt, Peer peer, int attempt) {
    if (worthIt && attempt < ATTEMPTS) {
      send(peer, attempt + 1);
    } else {
      setbacks.onMissed(peer);
      count(() -> tally.miss(peer));
    }
  }

  private void count(Runnable entry) {
    if (ended) {
      return;
    }
    entry.run();
    // A lost round still waits for live stragglers: if they refuse too, it surely had no effect.
    if (tally.isReached()
        || (tally.pending().stream().allMatch(rpc.contacts()::isSilent) && tally.isHopeless())) {
      ended = true;
      done.accept(tally);
    }
  }
}

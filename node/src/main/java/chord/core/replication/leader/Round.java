package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.rpc.Contacts;
import chord.core.rpc.Failure;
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

  private final Courier courier;
  private final Contacts contacts;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Function<Peer, Message> request;
  private final Class<? extends Message> acceptance;
  private final Setbacks setbacks;
  private final Tally tally;
  private final Consumer<Tally> done;
  private boolean ended;

  Round(
      Courier courier,
      Contacts contacts,
      Scheduler scheduler,
      Settings settings,
      Function<Peer, Message> request,
      Class<? extends Message> acceptance,
      Setbacks setbacks,
      Tally tally,
      Consumer<Tally> done) {
    this.courier = courier;
    this.contacts = contacts;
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
    for (Peer peer : tally.pending()) {
      send(peer, 1);
    }
  }

  private void send(Peer peer, int attempt) {
    courier.call(peer, request.apply(peer), reply -> onReply(peer, attempt, reply));
  }

  private void onReply(Peer peer, int attempt, Message reply) {
    if (acceptance.isInstance(reply)) {
      if (!ended) {
        tally.accept(peer, reply);
        endIfDecided();
      }
    } else if (reply instanceof Refused refusal) {
      setbacks.onRefused(peer, refusal, retry -> retryIf(retry, peer, attempt));
    } else if (reply == Failure.LATE || reply == Failure.SILENT) {
      tally.doubt();
      // A connection that broke may be back at once, so even silence earns one more try.
      retryIf(!ended && (reply == Failure.LATE || attempt == 1), peer, attempt);
    } else if (ended || contacts.isSilent(peer)) {
      retryIf(false, peer, attempt);
    } else {
      // A full queue, here or there, may have drained in a moment.
      scheduler.after(
          settings.moment().multipliedBy(10L * attempt),
          () -> retryIf(!ended && !contacts.isSilent(peer), peer, attempt));
    }
  }

  private void retryIf(boolean worthIt, Peer peer, int attempt) {
    if (worthIt && attempt < ATTEMPTS) {
      send(peer, attempt + 1);
    } else {
      setbacks.onMissed(peer);
      if (!ended) {
        tally.miss(peer);
        endIfDecided();
      }
    }
  }

  private void endIfDecided() {
    // A lost round still waits for live stragglers: if they refuse too, it surely had no effect.
    if (tally.isReached() || (!isAnyPendingAlive() && tally.isHopeless())) {
      ended = true;
      done.accept(tally);
    }
  }

  private boolean isAnyPendingAlive() {
    for (Peer peer : tally.pending()) {
      if (!contacts.isSilent(peer)) {
        return true;
      }
    }
    return false;
  }
}

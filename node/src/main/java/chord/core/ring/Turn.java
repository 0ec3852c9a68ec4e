package chord.core.ring;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.ring.RingMessage.EndTurn;
import chord.core.ring.RingMessage.Occupied;
import chord.core.ring.RingMessage.TakeTurn;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A joiner's turn to choose its positions. Joiners that chose at once would all relieve the same
 * nodes, so they queue at the owner of point zero. Only evenness depends on it: a turn runs out,
 * and a joiner gives up on a long queue.
 */
final class Turn {
  /** The side that hands turns out. */
  static final class Keeper {
    private @Nullable NodeId holder;
    private long since;

    Message onTake(NodeId joiner, long now, Duration lease) {
      if (holder == null || now - since > lease.toNanos()) {
        holder = joiner;
        since = now;
      }
      return joiner.equals(holder) ? new Ack() : new Occupied();
    }

    void onEnd(NodeId joiner) {
      if (joiner.equals(holder)) {
        holder = null;
      }
    }
  }

  private static final int PATIENCE_IN_TIMEOUTS = 10;

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private @Nullable Peer keeper;

  Turn(Rpc rpc, Scheduler scheduler, Settings settings) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
  }

  /** Tells {@code then} false if others were still choosing when its patience ran out. */
  void await(Peer guide, Consumer<Boolean> then) {
    long patience = PATIENCE_IN_TIMEOUTS * settings.probeTimeout().toNanos();
    ask(guide, scheduler.nanoTime() + patience, then);
  }

  /** Passes the turn on, once the new positions have had time to notify their successors. */
  void end() {
    Peer granter = keeper;
    keeper = null;
    if (granter != null) {
      scheduler.after(pause(), () -> rpc.tell(granter, new EndTurn()));
    }
  }

  private void ask(Peer guide, long deadline, Consumer<Boolean> then) {
    IterativeLookup.fromOutside(
        rpc,
        Point.ZERO,
        guide,
        result -> {
          if (!(result instanceof Lookup.Found found)) {
            then.accept(true);
            return;
          }
          Peer owner = found.owner().position().peer();
          rpc.call(
              owner,
              new TakeTurn(),
              reply -> {
                if (reply instanceof Occupied && scheduler.nanoTime() - deadline < 0) {
                  scheduler.after(pause(), () -> ask(guide, deadline, then));
                } else {
                  keeper = reply instanceof Ack ? owner : null;
                  then.accept(!(reply instanceof Occupied));
                }
              });
        });
  }

  private Duration pause() {
    return settings.moment().multipliedBy(4);
  }
}

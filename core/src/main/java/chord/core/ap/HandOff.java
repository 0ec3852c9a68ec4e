package chord.core.ap;

import chord.core.Settings;
import chord.core.ap.ApCommand.Merge;
import chord.core.ap.HintMessage.Hold;
import chord.core.ap.Hints.Hint;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.port.Store;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.Recipient;
import chord.core.ring.state.Neighbours;
import chord.core.rpc.AllOf;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hinted handoff. While this node has hints it offers them to their keys' leaders, a page at a
 * time, and deletes each only once it has been acknowledged. A leaving node gives those that no
 * leader takes to other holders.
 */
final class HandOff {
  /** The other holder may be the one that has the second copy, so two are asked. */
  private static final int HEIRS = 2;

  /**
   * A hint that its key has no room for waits this many probe timeouts. Each offer costs the leader
   * a round, and those of many holders would keep out the read that a client needs to merge the
   * key.
   */
  private static final int WAIT_WHEN_FULL = 4;

  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final Hints hints;
  private final Holders holders;
  private final CommandSender once;
  private final BooleanSupplier leaving;

  /** The keys that had no room, and when to try them again. */
  private final Map<Key, Long> fullUntil = new HashMap<>();

  private boolean running;
  private long handedOff;
  private long received;

  HandOff(
      Rpc rpc,
      Ports ports,
      Settings settings,
      Hints hints,
      Holders holders,
      CommandSender once,
      BooleanSupplier leaving) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.hints = hints;
    this.holders = holders;
    this.once = once;
    this.leaving = leaving;
  }

  /** How many hints it has handed off since the node started. */
  long count() {
    return handedOff;
  }

  /** Another node has sent a write to be held here. */
  void onReceived() {
    received++;
    wake();
  }

  /** There may be a new hint. */
  void wake() {
    if (!running) {
      rest(holders.patience());
    }
  }

  private void rest(Duration pause) {
    running = !hints.isEmpty();
    if (running) {
      ports.scheduler().after(pause, () -> offerPage(null));
    }
  }

  /** Pages that nobody takes are spaced out, so that a long partition costs little. */
  private void offerPage(@Nullable Key after) {
    hints.page(
        after,
        page -> {
          if (page.isEmpty()) {
            long now = ports.scheduler().nanoTime();
            fullUntil.values().removeIf(until -> now - until >= 0);
            rest(settings.probeTimeout().dividedBy(2));
            return;
          }
          long before = handedOff;
          Runnable next = () -> offerPage(page.get(page.size() - 1).key());
          Runnable ended =
              () ->
                  ports
                      .scheduler()
                      .after(handedOff > before ? Duration.ZERO : holders.hedge(), next);
          AllOf.run(page, (hint, then, failed) -> offer(hint, then), ended, ended);
        });
  }

  private void offer(Hint hint, Runnable then) {
    if (fullUntil.containsKey(hint.key()) && !leaving.getAsBoolean()) {
      then.run();
      return;
    }
    once.send(
        new Merge(hint.key(), hint.siblings(), true, 0),
        settings.roundTimeout(),
        Recipient.ANY,
        outcome -> {
          if (outcome instanceof CommandOutcome.Written) {
            remove(hint, then);
          } else if (leaving.getAsBoolean()) {
            holders.findOwner(hint.key().point(), owner -> bequeath(hint, owner, then));
          } else {
            if (outcome instanceof CommandOutcome.Unfit) {
              long wait = WAIT_WHEN_FULL * settings.probeTimeout().toNanos();
              fullUntil.put(hint.key(), ports.scheduler().nanoTime() + wait);
            }
            then.run();
          }
        });
  }

  /**
   * A node that stays after all may be given the same hint back by an heir that leaves. Both would
   * then delete it, so the hint is kept if anything has been received meanwhile.
   */
  private void bequeath(Hint hint, @Nullable Neighbours owner, Runnable then) {
    List<Peer> heirs = holders.all(hint.key().point(), owner);
    heirs.removeIf(rpc.self()::is);
    if (heirs.isEmpty()) {
      then.run();
      return;
    }
    long receivedBefore = received;
    Consumer<SloppyWrite.Result> done =
        result -> {
          if (result.held() > 0 && received == receivedBefore) {
            remove(hint, then);
          } else {
            then.run();
          }
        };
    Hold hold = new Hold(hint.key(), hint.siblings());
    new SloppyWrite(
            rpc,
            ports.scheduler(),
            hold,
            Holders.spread(heirs),
            HEIRS,
            settings.roundTimeout(),
            done)
        .start(HEIRS, settings.probeTimeout());
  }

  private void remove(Hint hint, Runnable then) {
    handedOff++;
    ports.events().report(Event.HINT_HANDED_OFF, hint.key().point());
    hints.remove(hint, then);
  }

  /**
   * Takes over the hints in a store that this node has set aside, from a key on. What finds no room
   * is tried again until it does.
   */
  void adopt(Store former, @Nullable Key after, Runnable done) {
    hints.page(
        former,
        after,
        page -> {
          if (page.isEmpty()) {
            done.run();
            return;
          }
          AllOf.run(
              page,
              this::adopt,
              () -> adopt(former, page.get(page.size() - 1).key(), done),
              () ->
                  ports
                      .scheduler()
                      .after(settings.probeTimeout(), () -> adopt(former, after, done)));
        });
  }

  private void adopt(Hint hint, Runnable then, Runnable failed) {
    hints.hold(
        hint.key(),
        SiblingsFormat.of(hint.siblings()),
        answer -> {
          wake();
          (answer instanceof Ack ? then : failed).run();
        });
  }
}

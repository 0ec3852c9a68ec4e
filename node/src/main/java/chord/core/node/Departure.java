package chord.core.node;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.ReplicaMessage.Present;
import chord.core.replication.ReplicaMessage.RollCall;
import chord.core.replication.Standing;
import chord.core.replication.replica.Pledges;
import chord.core.ring.Ring;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Sees a leave through. The node only has to step off the ring and wait: the owners of its ranges
 * find it missing from their successor lists, move its copies, and release it.
 */
final class Departure {
  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Duration pause;
  private final Ring ring;
  private final Pledges pledges;
  private final Consumer<Boolean> done;

  private int unanswered;
  private boolean anyoneLeft;

  /** Tells {@code done} true once released from every group, or false if no other node is left. */
  Departure(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      Ring ring,
      Pledges pledges,
      Consumer<Boolean> done) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.pause = settings.probeTimeout().dividedBy(4);
    this.ring = ring;
    this.pledges = pledges;
    this.done = done;
  }

  /** Checks that somebody is there to hand over to, then withdraws if it has not yet. */
  void poll() {
    Map<NodeId, Peer> others = new LinkedHashMap<>();
    ring.knownPeers().forEach(peer -> others.put(peer.id(), peer));
    pledges.heldBy(rpc.self()).stream()
        .flatMap(run -> requireNonNull(run.value().group()).members().stream())
        .forEach(peer -> others.putIfAbsent(peer.id(), peer));

    others.put(rpc.self().id(), rpc.self());
    unanswered = others.size();
    anyoneLeft = false;
    others.values().forEach(peer -> rpc.call(peer, new RollCall(), this::onAnswer));
  }

  private void onAnswer(Message answer) {
    anyoneLeft |=
        answer == Failure.LATE
            || (answer instanceof Present present && present.standing() == Standing.ACTIVE);
    if (--unanswered > 0) {
      return;
    }
    if (!anyoneLeft) {
      done.accept(false);
    } else if (!ring.tables().isEmpty()) {
      // Tables freeze on withdrawal, and must lead to another node for this one's reports to
      // arrive.
      if (ring.tables().stream().anyMatch(table -> table.nodes().size() > 1)) {
        ring.withdraw();
      }
      scheduler.after(pause, this::poll);
    } else if (pledges.heldBy(rpc.self()).isEmpty()) {
      done.accept(true);
    } else {
      scheduler.after(pause, this::poll);
    }
  }
}

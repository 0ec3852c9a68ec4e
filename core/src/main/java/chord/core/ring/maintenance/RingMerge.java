package chord.core.ring.maintenance;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.ring.lookup.IterativeLookup;
import chord.core.ring.maintenance.BootstrapPeers.Target;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage.Suggest;
import chord.core.ring.state.VirtualNodes;
import chord.core.rpc.Rpc;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges rings that a partition has split, which stabilization alone never would.
 *
 * <p>Now and then it looks one of this node's positions up through a bootstrap peer. If that peer
 * is in another ring, or in another lap of a ring that wraps twice, the lookup finds a nearer
 * successor. One such link is enough, and stabilization zips up the rest.
 */
public final class RingMerge {

  private final Rpc rpc;
  private final Ports ports;
  private final VirtualNodes vnodes;
  private final BootstrapPeers bootstrapPeers;
  private final Stabilization stabilization;

  private final Redials redials;
  private final MaintenanceTimer schedule;
  private @Nullable Peer returned;
  private int next;
  private boolean justJoined;
  private boolean stopped;

  public RingMerge(
      Rpc rpc,
      Ports ports,
      Settings settings,
      VirtualNodes vnodes,
      BootstrapPeers bootstrapPeers,
      Stabilization stabilization) {
    this.rpc = rpc;
    this.ports = ports;
    this.vnodes = vnodes;
    this.bootstrapPeers = bootstrapPeers;
    this.stabilization = stabilization;

    this.redials = new Redials(ports.scheduler(), rpc, settings, bootstrapPeers);
    this.schedule =
        new MaintenanceTimer(
            ports.scheduler(),
            1,
            settings.probeTimeout().dividedBy(4),
            settings.mergeEvery(),
            due -> search());
  }

  public void stop() {
    stopped = true;
    schedule.stop();
  }

  /** A newcomer's join was the very lookup that its first search would repeat. */
  public void onJoined() {
    justJoined = true;
  }

  public void onSuggestion(Position candidate) {
    if (stabilization.consider(candidate)) {
      ports.events().report(Event.RING_MERGE, candidate);
      justJoined = false;
      schedule.hurry(0);
    }
  }

  /**
   * A peer that was silent may have been in a ring of its own. It is only made the next to be
   * asked, since asking at once would flood a flapping network with lookups.
   */
  public void onBack(Peer peer) {
    returned = peer;
    redials.onAnswer(peer.address());
    schedule.hurry(0);
  }

  /** Redials have a schedule of their own, or they would wait for a turn among the live peers. */
  private void search() {
    redials.takeDue().forEach(this::dial);
    List<Target> live =
        bootstrapPeers.targets().stream().filter(target -> !redials.isSilent(target)).toList();
    if (returned != null) {
      compareWith(returned);
      returned = null;
    } else if (!live.isEmpty() && !justJoined) {
      next = (next + 1) % live.size();
      dial(live.get(next));
    }
    justJoined = false;
  }

  private void dial(Target target) {
    bootstrapPeers.reach(
        target,
        member -> {
          if (member.isEmpty()) {
            redials.onSilence(target);

          } else {
            redials.onAnswer(target.address());
            compareWith(member.get());
          }
        });
  }

  private void compareWith(Peer peer) {
    Point point = vnodes.get(ports.random().nextInt(vnodes.size())).position().point();
    IterativeLookup.fromOutside(rpc, point, peer, this::onResult);
  }

  private void onResult(LookupResult result) {
    if (result instanceof LookupResult.Found found && !stopped) {
      onSuggestion(found.owner().position());
      Position before = found.lastHop();
      Position own = vnodes.get(vnodes.atOrAfter(before.point())).position();
      rpc.tell(before.peer(), new Suggest(own));
    }
  }
}

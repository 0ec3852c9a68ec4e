package chord.core.ring.maintenance;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.lookup.IterativeLookup;
import chord.core.ring.state.LookupPhase;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage.Attach;
import chord.core.ring.state.RingMessage.LookupStep;
import chord.core.ring.state.VirtualNode;
import chord.core.ring.state.VirtualNodes;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A relay's stand-in for stabilization. A relay routes from where its position 0 would be, but
 * notifies nobody, so no other node lists it. It copies its neighbours from the owner of that
 * point, and registers there, which is how a survey of the ring finds it.
 */
public final class RelayMaintenance implements NeighbourMaintenance {
  private final Rpc rpc;
  private final VirtualNodes vnodes;
  private final BootstrapPeers bootstrapPeers;
  private final BiConsumer<VirtualNode, VirtualNode> onChange;
  private final MaintenanceTimer schedule;
  private boolean asking;
  private boolean stopped;

  /** Tells {@code onChange} the changed virtual node, before and after. */
  public RelayMaintenance(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      VirtualNodes vnodes,
      BootstrapPeers bootstrapPeers,
      BiConsumer<VirtualNode, VirtualNode> onChange) {
    this.rpc = rpc;
    this.vnodes = vnodes;
    this.bootstrapPeers = bootstrapPeers;
    this.onChange = onChange;
    this.schedule =
        new MaintenanceTimer(
            scheduler, 1, settings.moment(), settings.stabilizeEvery(), due -> ask());
  }

  @Override
  public void drop(NodeId node) {
    VirtualNode before = vnodes.get(0);
    vnodes.drop(0, node);
    if (before.successor().node().equals(node)) {
      schedule.hurry(0);
    }
    onChange.accept(before, vnodes.get(0));
  }

  @Override
  public void onNudge(Position changed) {
    schedule.hurry(0);
  }

  @Override
  public void onBack(Peer peer) {
    schedule.hurry(0);
  }

  @Override
  public void stop() {
    stopped = true;
    schedule.stop();
  }

  private void ask() {
    if (asking) {
      return;
    }
    asking = true;
    VirtualNode vnode = vnodes.get(0);
    if (vnode.successor().equals(vnode.position())) {
      askAround();
      return;
    }
    LookupStep step =
        new LookupStep(vnode.position().point(), List.of(rpc.self().id()), LookupPhase.OWNER);
    Consumer<LookupResult> done =
        result -> {
          if (result instanceof LookupResult.Found) {
            onResult(result);
          } else {
            askAround();
          }
        };
    new IterativeLookup(rpc, step, absent -> {}, done).startAt(vnode.successor().peer());
  }

  private void askAround() {
    bootstrapPeers.findMember(
        member -> {
          if (member.isEmpty()) {
            asking = false;
          } else {
            IterativeLookup.fromOutside(
                rpc, vnodes.get(0).position().point(), member.get(), this::onResult);
          }
        });
  }

  private void onResult(LookupResult result) {
    asking = false;
    if (result instanceof LookupResult.Found found && !stopped) {
      VirtualNode before = vnodes.get(0);
      vnodes.enter(vnodes.get(0).position(), found);
      rpc.tell(found.owner().position().peer(), new Attach());
      onChange.accept(before, vnodes.get(0));
    }
  }
}

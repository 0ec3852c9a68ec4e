package chord.core.ring;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.ring.lookup.Lookups;
import chord.core.ring.maintenance.BootstrapPeers;
import chord.core.ring.maintenance.FixFingers;
import chord.core.ring.maintenance.NeighbourMaintenance;
import chord.core.ring.maintenance.RelayMaintenance;
import chord.core.ring.maintenance.RingMerge;
import chord.core.ring.maintenance.Stabilization;
import chord.core.ring.routing.RoutingTable;
import chord.core.ring.state.VirtualNode;
import chord.core.ring.state.VirtualNodes;
import chord.core.rpc.Rpc;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The periodic work that keeps a node's pointers right, from going on the ring until it is stopped:
 * stabilize, fix_fingers, and the search for a split-off part of the ring.
 */
final class RingUpkeep {
  private final VirtualNodes vnodes;
  private final NeighbourMaintenance neighbours;
  private final FixFingers fingers;

  /** A relay has no positions to merge. */
  private final @Nullable RingMerge merge;

  /** Tells {@code onChange} each changed virtual node, before and after. */
  RingUpkeep(
      Rpc rpc,
      Ports ports,
      Settings settings,
      VirtualNodes vnodes,
      BootstrapPeers bootstrapPeers,
      RoutingTable routing,
      Lookups lookups,
      BiConsumer<VirtualNode, VirtualNode> onChange) {
    this.vnodes = vnodes;
    Scheduler scheduler = ports.scheduler();
    if (vnodes.isRelay()) {
      neighbours = new RelayMaintenance(rpc, scheduler, settings, vnodes, bootstrapPeers, onChange);
      merge = null;
    } else {
      Stabilization stabilization = new Stabilization(rpc, scheduler, settings, vnodes, onChange);
      neighbours = stabilization;
      merge = new RingMerge(rpc, ports, settings, vnodes, bootstrapPeers, stabilization);
    }
    fingers = new FixFingers(rpc, scheduler, settings, vnodes, routing, lookups);
  }

  NeighbourMaintenance neighbours() {
    return neighbours;
  }

  void onJoined(boolean newcomer) {
    fingers.startFromSuccessors();
    if (newcomer && merge != null) {
      merge.onJoined();
    }
  }

  void onChange(VirtualNode before, VirtualNode after) {
    if (!after.successor().equals(before.successor())
        || !after.fingers().equals(before.fingers())) {
      fingers.hurry(vnodes.atOrAfter(after.position().point()));
    }
  }

  void onBack(Peer peer) {
    neighbours.onBack(peer);
    if (merge != null) {
      merge.onBack(peer);
    }
  }

  void onSuggestion(Position candidate) {
    if (merge != null) {
      merge.onSuggestion(candidate);
    }
  }

  void stop() {
    neighbours.stop();
    fingers.stop();
    if (merge != null) {
      merge.stop();
    }
  }
}

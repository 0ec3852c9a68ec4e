package chord.sim.overlay.pastry;

import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Route;
import chord.sim.overlay.prefix.Digits;
import chord.sim.overlay.prefix.Nearest;
import chord.sim.overlay.prefix.PrefixNode;
import chord.sim.overlay.prefix.PrefixTable;
import java.util.HashSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A Pastry node's state and its routing rule. */
public final class PastryNode extends PrefixNode<PastryNode> {
  final LeafSet leafSet;
  final PrefixTable<PastryNode> routingTable;
  final Nearest<PastryNode> neighbourhoodSet;
  final Repair repair;

  private final Pastry.Parameters parameters;
  private final Digits digits;

  PastryNode(Endpoint endpoint, Pastry.Parameters parameters, Digits digits) {
    super(endpoint);
    this.parameters = parameters;
    this.digits = digits;
    this.leafSet = new LeafSet(id, parameters.leafSet());
    this.routingTable = new PrefixTable<>(id, digits, 1);
    this.neighbourhoodSet = new Nearest<>(parameters.neighbourhoodSet());
    this.repair = new Repair(this);
  }

  @Override
  protected @Nullable PastryNode nextHop(Route<PastryNode> route) {
    PastryNode next = choose(route);
    // Only a broken leaf set leads back to a node that the route has left.
    return next.equals(this) || !route.path().contains(next) ? next : null;
  }

  /** The paper's routing algorithm. */
  private PastryNode choose(Route<PastryNode> route) {
    long key = route.key();
    if (key == id || leafSet.covers(key)) {
      return closest(leafSet.members(), 0, route);
    }
    for (PastryNode entry : routingTable.slotOf(key)) {
      if (!route.avoids(entry)) {
        return entry;
      }
    }
    // The "rare case": the entry is missing or dead.
    return closest(state(), digits.shared(id, key), route);
  }

  /** Of this node and the candidates that share so many digits with the key, the closest to it. */
  private PastryNode closest(List<PastryNode> candidates, int shared, Route<PastryNode> route) {
    long key = route.key();
    PastryNode best = this;
    for (PastryNode node : candidates) {
      if (Long.compareUnsigned(Math.abs(node.id - key), Math.abs(best.id - key)) < 0
          && digits.shared(node.id, key) >= shared
          && !route.avoids(node)) {
        best = node;
      }
    }
    return best;
  }

  /** The entries of its three tables. A node may be in more than one. */
  List<PastryNode> state() {
    List<PastryNode> state = routingTable.entries();
    state.addAll(neighbourhoodSet.nodes());
    state.addAll(leafSet.members());
    return state;
  }

  long distanceTo(PastryNode peer) {
    return distanceTo(peer, parameters.proximity());
  }

  /** Keeps the peer in the routing table and the neighbourhood set, if it is near enough. */
  void offer(PastryNode peer, long distance) {
    if (!endpoint.isFrozen()) {
      routingTable.offer(peer, distance);
      neighbourhoodSet.offer(peer, distance);
    }
  }

  /** Keeps the peer in each of the three tables in which it belongs. */
  void learn(PastryNode peer) {
    if (!endpoint.isFrozen()) {
      leafSet.offer(peer);
      offer(peer, distanceTo(peer));
    }
  }

  /** A newcomer has sent the row of its routing table that fits this node's too. */
  void onArrival(PastryNode newcomer, List<PastryNode> row) {
    offer(newcomer, distanceTo(newcomer));
    for (PastryNode entry : row) {
      long distance = distanceTo(entry);
      if (routingTable.admits(entry, distance)) {
        ping(entry, () -> offer(entry, distance), () -> {});
      }
    }
  }

  @Override
  protected void join(Supplier<PastryNode> members, Runnable joined) {
    new Arrival(this, members, joined).start();
  }

  @Override
  protected void startUpkeep() {
    endpoint.every(parameters.keepAliveEvery(), repair::keepAlive);
  }

  @Override
  protected void onSilent(PastryNode peer) {
    repair.onFailure(peer);
  }

  @Override
  protected int entries() {
    return new HashSet<>(state()).size();
  }
}

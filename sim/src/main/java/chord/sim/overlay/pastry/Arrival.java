package chord.sim.overlay.pastry;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.Route;
import chord.sim.overlay.Traffic.Purpose;
import chord.sim.overlay.prefix.InParallel;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A node's join. It routes to its own id from a nearby member, takes its state from the nodes on
 * that route, improves it from the state of the nodes that it then knows, and announces itself.
 */
final class Arrival {
  private final PastryNode node;
  private final Supplier<PastryNode> members;
  private final Runnable joined;
  private final Set<PastryNode> measured = new HashSet<>();

  Arrival(PastryNode node, Supplier<PastryNode> members, Runnable joined) {
    this.node = node;
    this.members = members;
    this.joined = joined;
    measured.add(node);
  }

  void start() {
    PastryNode member = members.get();
    approach(member, node.distanceTo(member), this::start);
  }

  /** The paper assumes a nearby member. This walks to one, by the nearest that each one knows. */
  private void approach(PastryNode member, long distance, Runnable ifDead) {
    node.ask(
        member,
        Purpose.UPKEEP,
        0,
        member::state,
        state -> {
          PastryNode nearest = member;
          long least = distance;
          for (PastryNode peer : state) {
            long toPeer = node.distanceTo(peer);
            if (toPeer < least) {
              nearest = peer;
              least = toPeer;
            }
          }
          if (nearest.equals(member)) {
            routeFrom(member);
          } else {
            approach(nearest, least, () -> routeFrom(member));
          }
        },
        ifDead);
  }

  private void routeFrom(PastryNode nearby) {
    Route.follow(
        node,
        nearby,
        node.id,
        Mode.RECURSIVE,
        Purpose.UPKEEP,
        route -> {
          if (route.result().owner() == null) {
            start();
          } else {
            fetchState(route.path(), this::secondStage);
          }
        });
  }

  private void secondStage() {
    Set<PastryNode> peers = new LinkedHashSet<>(node.routingTable.entries());
    peers.addAll(node.neighbourhoodSet.nodes());
    if (peers.isEmpty()) {
      start();
    } else {
      fetchState(peers, this::announce);
    }
  }

  private void fetchState(Collection<PastryNode> peers, Runnable done) {
    InParallel.forEach(
        peers,
        (peer, ended) ->
            node.askThen(
                peer,
                0,
                peer::state,
                state -> {
                  measure(peer);
                  state.forEach(this::measure);
                },
                ended),
        done);
  }

  private void measure(PastryNode peer) {
    if (measured.add(peer)) {
      node.learn(peer);
    }
  }

  /** This also finds out which of the nodes that it was told of are dead. */
  private void announce() {
    for (PastryNode peer : new LinkedHashSet<>(node.state())) {
      List<PastryNode> row = node.routingTable.level(node.routingTable.levelOf(peer.id));
      node.tell(peer, row.size(), () -> peer.onArrival(node, row));
    }
    node.leafSet.members().forEach(node.repair::exchangeLeafSets);
    joined.run();
  }
}

package chord.sim.overlay.pastry;

import chord.sim.overlay.Traffic.Purpose;
import chord.sim.overlay.prefix.Nearest;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;

/**
 * Finds dead nodes in a node's state, and replaces them. Leaves and neighbours are checked from
 * time to time. The routing table is repaired lazily, when a message meets a dead entry.
 */
final class Repair {
  private final PastryNode node;
  private final Set<PastryNode> exchanging = new HashSet<>();

  /** Found dead since the last keep-alive. Others may name them still. */
  private final Set<PastryNode> failed = new HashSet<>();

  Repair(PastryNode node) {
    this.node = node;
  }

  /** Checks every leaf and one neighbour, and compares leaf sets with the two adjacent nodes. */
  void keepAlive() {
    failed.clear();
    for (LeafSet.Side side : node.leafSet.sides()) {
      side.leaves().stream().limit(1).forEach(this::exchangeLeafSets);
    }
    for (PastryNode leaf : node.leafSet.members()) {
      if (!exchanging.contains(leaf)) {
        node.tell(leaf, 0, () -> {});
      }
    }
    if (!node.neighbourhoodSet.nodes().isEmpty()) {
      node.tell(randomNeighbour(), 0, () -> {});
    }
  }

  void onFailure(PastryNode dead) {
    boolean isNews = failed.add(dead);
    node.leafSet.remove(dead);
    if (node.routingTable.remove(dead)) {
      int row = node.routingTable.levelOf(dead.id);
      Queue<PastryNode> peers = new ArrayDeque<>(node.routingTable.level(row));
      peers.addAll(node.routingTable.level(row + 1));
      replaceEntry(dead.id, peers);
    }
    if (node.neighbourhoodSet.remove(dead) && !node.neighbourhoodSet.nodes().isEmpty()) {
      replaceNeighbour();
    }
    if (isNews) {
      node.leafSet.sides().stream().filter(side -> !side.isFull()).forEach(this::extend);
    }
  }

  /**
   * Each of the two learns of the other, and goes on to any leaf that it turns out to lack. So
   * nodes that join side by side at the same time meet through a leaf that they share.
   */
  void exchangeLeafSets(PastryNode peer) {
    if (!node.endpoint.isFrozen() && exchanging.add(peer)) {
      List<PastryNode> ours = node.leafSet.members();
      node.askThen(
          peer,
          ours.size(),
          () -> {
            List<PastryNode> theirs = peer.leafSet.members();
            peer.repair.onLeafSet(node, ours);
            return theirs;
          },
          theirs -> onLeafSet(peer, theirs),
          () -> exchanging.remove(peer));
    }
  }

  private void onLeafSet(PastryNode sender, List<PastryNode> leaves) {
    node.learn(sender);
    contactLacking(leaves);
  }

  /** A node becomes a leaf only when it has answered, so that no dead one is passed round. */
  private void contactLacking(List<PastryNode> candidates) {
    node.leafSet
        .lacking(candidates.stream().filter(peer -> !failed.contains(peer)).toList())
        .forEach(this::exchangeLeafSets);
  }

  /**
   * Asks the farthest leaf on that side. If all are dead, starts from the closest other entries.
   */
  private void extend(LeafSet.Side side) {
    if (side.leaves().isEmpty()) {
      contactLacking(node.state());
    } else {
      exchangeLeafSets(side.leaves().get(side.leaves().size() - 1));
    }
  }

  /** Asks the peers in turn for their own entry in the dead node's place, until one is alive. */
  private void replaceEntry(long deadId, Queue<PastryNode> peers) {
    if (peers.isEmpty() || !node.routingTable.slotOf(deadId).isEmpty()) {
      return;
    }
    PastryNode peer = peers.remove();
    Runnable askNext = () -> replaceEntry(deadId, peers);
    node.ask(
        peer,
        Purpose.UPKEEP,
        1,
        () -> List.copyOf(peer.routingTable.slotOf(deadId)),
        entry -> {
          if (entry.isEmpty() || failed.contains(entry.get(0))) {
            askNext.run();
          } else {
            adopt(entry.get(0), askNext);
          }
        },
        askNext);
  }

  /** Takes the nearest new node of another neighbour's neighbourhood set. */
  private void replaceNeighbour() {
    PastryNode neighbour = randomNeighbour();
    node.askThen(
        neighbour,
        0,
        () -> List.copyOf(neighbour.neighbourhoodSet.nodes()),
        theirs -> {
          Nearest<PastryNode> nearest = new Nearest<>(1);
          theirs.stream()
              .filter(peer -> !peer.equals(node) && !failed.contains(peer))
              .filter(peer -> !node.neighbourhoodSet.nodes().contains(peer))
              .forEach(peer -> nearest.offer(peer, node.distanceTo(peer)));
          nearest.nodes().forEach(peer -> adopt(peer, () -> {}));
        },
        () -> {});
  }

  private void adopt(PastryNode peer, Runnable ifDead) {
    node.ping(peer, () -> node.offer(peer, node.distanceTo(peer)), ifDead);
  }

  private PastryNode randomNeighbour() {
    List<PastryNode> neighbours = node.neighbourhoodSet.nodes();
    return neighbours.get(node.endpoint.random().nextInt(neighbours.size()));
  }
}

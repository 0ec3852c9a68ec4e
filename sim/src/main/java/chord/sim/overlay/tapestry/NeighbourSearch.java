package chord.sim.overlay.tapestry;

import chord.sim.overlay.prefix.InParallel;
import chord.sim.overlay.prefix.Nearest;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A newcomer's search for its nearest neighbours. The nearest nodes that share some digits with it
 * lead to the nearest that share one fewer, and so on down to none.
 */
final class NeighbourSearch {
  /** How many of the nearest nodes at one level are asked about the next: the paper's k. */
  private static final int LIST_SIZE = 16;

  private final TapestryNode node;
  private final Set<TapestryNode> measured = new HashSet<>();
  private final Nearest<TapestryNode> nearest = new Nearest<>(LIST_SIZE);

  /** Starts from the nodes that the newcomer's multicast has reached. */
  NeighbourSearch(TapestryNode node, List<TapestryNode> reached) {
    this.node = node;
    measured.add(node);
    reached.forEach(this::measure);
  }

  /** Asks the nearest nodes so far whom they point to at this level, and who points to them. */
  void searchFrom(int level) {
    if (level < 0) {
      finish();
      return;
    }
    InParallel.forEach(
        nearest.nodes(),
        (peer, ended) ->
            node.askThen(
                peer,
                1,
                () -> {
                  List<TapestryNode> pointers = peer.table.level(level);
                  pointers.addAll(peer.heartbeats.backpointers(level));
                  peer.addIfCloser(node);
                  return pointers;
                },
                pointers -> pointers.forEach(this::measure),
                ended),
        () -> searchFrom(level - 1));
  }

  /** Leaves backpointers at its neighbours, and lets the nearest nodes see if it suits them. */
  private void finish() {
    List<TapestryNode> neighbours = node.table.entries();
    node.heartbeats.send(neighbours);
    for (TapestryNode peer : nearest.nodes()) {
      if (!neighbours.contains(peer)) {
        node.tell(peer, 0, () -> peer.addIfCloser(node));
      }
    }
    node.stage = TapestryNode.Stage.INSERTED;
  }

  private void measure(TapestryNode peer) {
    if (measured.add(peer) && !node.endpoint.isFrozen()) {
      long distance = node.distanceTo(peer);
      node.table.offer(peer, distance);
      nearest.offer(peer, distance);
    }
  }
}

package chord.sim.overlay.tapestry;

import chord.sim.overlay.Traffic.Purpose;
import chord.sim.overlay.prefix.InParallel;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One node's part in acknowledged multicast, which tells every node with a given prefix of a
 * newcomer. A node passes it on to one neighbour for each longer prefix, and acknowledges when all
 * of those have.
 */
final class Multicast {
  private final TapestryNode node;

  /**
   * The newcomers of the last few seconds, whether or not the table had room for them. Two
   * multicasts may each miss the other's newcomer, but some node sees both.
   */
  private final List<TapestryNode> pinned = new ArrayList<>();

  Multicast(TapestryNode node) {
    this.node = node;
  }

  /**
   * Reaches the nodes that share this many digits with this one.
   *
   * @param acknowledge is given those nodes, and the other newcomers that they have pinned
   */
  void spread(TapestryNode newcomer, int shared, Consumer<List<TapestryNode>> acknowledge) {
    Set<TapestryNode> found = new LinkedHashSet<>(pinned);
    found.add(node);
    List<TapestryNode> branches = node.table.primariesFrom(shared);
    node.addIfCloser(newcomer);
    pinned.add(newcomer);
    node.endpoint.after(Insertion.PATIENCE, () -> pinned.remove(newcomer));
    InParallel.forEach(
        branches,
        (branch, ended) ->
            forward(
                newcomer,
                branch.id,
                reached -> {
                  found.addAll(reached);
                  ended.run();
                }),
        () -> acknowledge.accept(List.copyOf(found)));
  }

  /** Sends it to the nearest live neighbour in the slot of this id. */
  private void forward(TapestryNode newcomer, long slotId, Consumer<List<TapestryNode>> onAck) {
    TapestryNode next =
        node.table.slotOf(slotId).stream()
            .filter(neighbour -> !neighbour.equals(newcomer))
            .findFirst()
            .orElse(null);
    if (next == null || node.endpoint.isFrozen()) {
      onAck.accept(List.of());
    } else {
      request(
          next,
          newcomer,
          node.table.levelOf(slotId) + 1,
          onAck,
          () -> forward(newcomer, slotId, onAck));
    }
  }

  /** Has a peer {@link #spread} it. If the peer dies meanwhile, neither callback runs. */
  void request(
      TapestryNode peer,
      TapestryNode newcomer,
      int shared,
      Consumer<List<TapestryNode>> onAck,
      Runnable ifDead) {
    Consumer<List<TapestryNode>> acknowledge =
        found ->
            peer.endpoint.send(
                node.endpoint, Purpose.UPKEEP, found.size(), () -> onAck.accept(found));
    node.endpoint.sendAcked(
        peer.endpoint,
        Purpose.UPKEEP,
        1,
        () -> peer.multicast.spread(newcomer, shared, acknowledge),
        () -> {
          node.giveUpOn(peer);
          ifDead.run();
        });
  }
}

package chord.sim.overlay.tapestry;

import chord.sim.overlay.prefix.Digits;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A node's soft state. A heartbeat finds out whether a neighbour lives, and renews the backpointer
 * there. It also shows which of the sender's slots are holes, and the reply names nodes for those.
 */
final class Heartbeats {
  /** Backups get a heartbeat only in one of this many rounds. */
  private static final int ROUNDS_PER_BACKUP = 4;

  private final TapestryNode node;
  private final Digits digits;

  /** The nodes that have this one in their tables, each with the round of its last heartbeat. */
  private final Map<TapestryNode, Integer> backpointers = new LinkedHashMap<>();

  private final Set<TapestryNode> adopting = new HashSet<>();
  private int round;

  Heartbeats(TapestryNode node, Digits digits) {
    this.node = node;
    this.digits = digits;
  }

  List<TapestryNode> backpointers(int level) {
    return backpointers.keySet().stream()
        .filter(peer -> node.table.levelOf(peer.id) == level)
        .toList();
  }

  /** The peer has this node as a neighbour, and may suit this node's table in turn. */
  void addBackpointer(TapestryNode peer) {
    backpointers.put(peer, round);
    node.addIfCloser(peer);
  }

  void nextRound() {
    round++;
    backpointers.values().removeIf(heard -> round - heard > ROUNDS_PER_BACKUP);
    send(round % ROUNDS_PER_BACKUP == 0 ? node.table.entries() : node.table.primariesFrom(0));
  }

  /** A backup moves up, and is checked. With none left, all who share the slot are asked. */
  void onFailure(TapestryNode dead) {
    backpointers.remove(dead);
    if (node.table.remove(dead)) {
      List<TapestryNode> backups = node.table.slotOf(dead.id);
      send(
          backups.isEmpty()
              ? node.table.primariesFrom(node.table.levelOf(dead.id))
              : backups.subList(0, 1));
    }
  }

  void send(List<TapestryNode> neighbours) {
    BitSet filled = new BitSet();
    node.table.primariesFrom(0).forEach(primary -> filled.set(node.table.indexOf(primary.id)));
    for (TapestryNode neighbour : neighbours) {
      node.askThen(
          neighbour,
          1,
          () -> neighbour.heartbeats.receive(node, filled),
          named -> named.forEach(this::adopt),
          () -> {});
    }
  }

  /** Returns neighbours that fit the sender's holes. */
  private List<TapestryNode> receive(TapestryNode sender, BitSet filled) {
    int level = node.table.levelOf(sender.id);
    List<TapestryNode> fitting = new ArrayList<>();
    int end = (level + 1) * digits.base();
    for (int hole = filled.nextClearBit(0); hole < end; hole = filled.nextClearBit(hole + 1)) {
      for (TapestryNode neighbour : node.table.slot(hole)) {
        // Those in the sender's own slot belong at later levels of its table.
        if (!neighbour.equals(sender) && !filled.get(digits.slot(sender.id, neighbour.id))) {
          fitting.add(neighbour);
        }
      }
    }
    addBackpointer(sender);
    return fitting;
  }

  /** Takes a node into a hole once it has answered, so that no dead one is passed round. */
  private void adopt(TapestryNode peer) {
    if (node.table.slotOf(peer.id).isEmpty() && adopting.add(peer)) {
      node.askThen(peer, 0, List::of, reply -> node.addIfCloser(peer), () -> adopting.remove(peer));
    }
  }
}

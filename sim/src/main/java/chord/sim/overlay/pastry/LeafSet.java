package chord.sim.overlay.pastry;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * The nodes with the numerically closest larger ids, and those with the closest smaller ones. Ids
 * wrap round, so in a small ring a node may be on both sides.
 */
final class LeafSet {
  /** The leaves in one direction round the ring. */
  final class Side {
    private final int direction;
    private final List<PastryNode> leaves = new ArrayList<>();

    private Side(int direction) {
      this.direction = direction;
    }

    /** A view, with the closest first. */
    List<PastryNode> leaves() {
      return Collections.unmodifiableList(leaves);
    }

    boolean isFull() {
      return leaves.size() == half;
    }

    private boolean covers(long key) {
      return !leaves.isEmpty() && compare(key, leaves.get(leaves.size() - 1).id) <= 0;
    }

    private boolean admits(PastryNode node) {
      return node.id != ownId && (!isFull() || covers(node.id)) && !leaves.contains(node);
    }

    private void offer(PastryNode node) {
      if (admits(node)) {
        leaves.add(node);
        leaves.sort((one, other) -> compare(one.id, other.id));
        if (leaves.size() > half) {
          leaves.remove(half);
        }
      }
    }

    /** Those of the candidates that would get a place if all of them were offered. */
    private Stream<PastryNode> lacking(List<PastryNode> candidates) {
      Side trial = new Side(direction);
      trial.leaves.addAll(leaves);
      candidates.forEach(trial::offer);
      return trial.leaves.stream().filter(node -> !leaves.contains(node));
    }

    private int compare(long one, long other) {
      return Long.compareUnsigned(direction * (one - ownId), direction * (other - ownId));
    }
  }

  private final long ownId;
  private final int half;
  private final Side larger = new Side(1);
  private final Side smaller = new Side(-1);

  LeafSet(long ownId, int size) {
    this.ownId = ownId;
    this.half = size / 2;
  }

  List<Side> sides() {
    return List.of(smaller, larger);
  }

  List<PastryNode> members() {
    List<PastryNode> members = new ArrayList<>(smaller.leaves);
    members.removeAll(larger.leaves);
    members.addAll(larger.leaves);
    return members;
  }

  /** Whether the key lies between the farthest leaves. */
  boolean covers(long key) {
    return smaller.covers(key) || larger.covers(key);
  }

  /** Those of the candidates that belong in this set, and are not in it. */
  List<PastryNode> lacking(List<PastryNode> candidates) {
    return Stream.concat(smaller.lacking(candidates), larger.lacking(candidates)).toList();
  }

  void offer(PastryNode node) {
    smaller.offer(node);
    larger.offer(node);
  }

  void remove(PastryNode node) {
    smaller.leaves.remove(node);
    larger.leaves.remove(node);
  }
}

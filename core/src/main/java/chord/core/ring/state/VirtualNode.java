package chord.core.ring.state;

import chord.core.id.Arc;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.placement.Spread;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What one of a node's positions knows of the ring: the state of a node in the Chord paper.
 *
 * @param successors the next position of each of the following nodes, nearest first. A node's
 *     positions fail together, so its later ones could never be the first live successor. The last
 *     few may lie far ahead, in other zones.
 * @param fingers the distinct entries of the finger table past the successor, nearest first
 */
public record VirtualNode(
    Position position, Position predecessor, List<Position> successors, List<Position> fingers) {
  public VirtualNode {
    if (successors.isEmpty()) {
      throw new IllegalArgumentException("a position always has a successor, if only itself");
    }
    successors = List.copyOf(successors);
    fingers = List.copyOf(fingers);
  }

  public Position successor() {
    return successors.get(0);
  }

  /** The points that this position owns. */
  public Arc arc() {
    return new Arc(predecessor.point(), position.point());
  }

  /** Entry {@code slot} of 160: the first known position at least 2^slot further on. */
  public Position finger(int slot) {
    if (reach(successor()) > slot) {
      return successor();
    }
    int first = fingersWithin(slot);
    return first < fingers.size() ? fingers.get(first) : position;
  }

  /** How many of the fingers have no more than this reach. */
  private int fingersWithin(int reach) {
    int low = 0;
    int high = fingers.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (reach(fingers.get(middle)) <= reach) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** How many finger slots start at or before the other position. For this one itself, all do. */
  public int reach(Position other) {
    int bits = other.point().minus(position.point()).bitLength();
    return bits == 0 ? Point.BITS : bits;
  }

  /** The nodes among which this arc's copies are placed: this one, then the following ones. */
  public List<Peer> nodes() {
    List<Peer> nodes = new ArrayList<>(List.of(position.peer()));
    for (Position successor : successors) {
      if (!successor.node().equals(position.node())) {
        nodes.add(successor.peer());
      }
    }
    return nodes;
  }

  public VirtualNode withPredecessor(Position other) {
    return new VirtualNode(position, other, successors, fingers);
  }

  /**
   * Makes the successor list from candidates in any order. It covers {@code limit} other nodes, and
   * beyond them has only those that should hold this arc and their spares, however far off they
   * are.
   */
  VirtualNode withSuccessors(List<Position> candidates, int limit, int replicas) {
    List<Position> sorted = new ArrayList<>(candidates);
    sorted.sort(
        (one, other) ->
            one.point().equals(other.point()) ? 0 : one.isBetween(position, other) ? -1 : 1);
    List<Peer> fromOwner = new ArrayList<>(List.of(position.peer()));
    sorted.forEach(candidate -> fromOwner.add(candidate.peer()));
    List<Peer> wanted = Spread.wantedWithSpares(fromOwner, replicas);
    List<Position> list = new ArrayList<>();
    Set<NodeId> seen = new HashSet<>();
    int others = 0;
    for (Position candidate : sorted) {
      boolean other = !candidate.node().equals(position.node());
      boolean kept = others < limit || (other && candidate.peer().isAmong(wanted));
      if (kept && seen.add(candidate.node())) {
        list.add(candidate);
        others += other ? 1 : 0;
      }
    }
    int covered = fingersWithin(reach(list.get(0)));
    if (covered == 0 && list.equals(successors)) {
      return this;
    }
    return new VirtualNode(
        position,
        predecessor,
        list,
        covered == 0 ? fingers : fingers.subList(covered, fingers.size()));
  }

  /** Records the owner of a slot's start, which thereby fills every slot up to its reach. */
  public VirtualNode withFinger(int slot, Position owner) {
    boolean ahead = reach(owner) > slot;
    List<Position> filling = ahead && !owner.equals(position) ? List.of(owner) : List.of();
    int from = fingersWithin(slot);
    int to = fingersWithin(ahead ? reach(owner) : Point.BITS);
    int covered = Math.min(from, fingersWithin(reach(successor())));
    if (covered == 0 && fingers.subList(from, to).equals(filling)) {
      return this;
    }
    List<Position> list = new ArrayList<>(fingers.subList(covered, from));
    list.addAll(filling);
    list.addAll(fingers.subList(to, fingers.size()));
    return withFingers(list);
  }

  /**
   * Takes another position's fingers as its own, as far as they lie in order past the successor.
   */
  public VirtualNode withGuessedFingers(List<Position> guesses) {
    List<Position> list = new ArrayList<>();
    int covered = reach(successor());
    for (Position guess : guesses) {
      if (reach(guess) > covered && !guess.node().equals(position.node())) {
        list.add(guess);
        covered = reach(guess);
      }
    }
    return withFingers(list);
  }

  public VirtualNode withFingers(List<Position> others) {
    return new VirtualNode(position, predecessor, successors, others);
  }
}

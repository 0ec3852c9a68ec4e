package chord.core.ring.state;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntSupplier;

/**
 * A node's virtual nodes, in ring order. A <em>local</em> index, here and throughout these
 * packages, is a place in that order.
 */
public final class VirtualNodes {
  private static final int MOST_NEARBY = 32;

  private final int successorLimit;
  private final IntSupplier replicas;
  private final boolean relay;
  private VirtualNode[] vnodes;

  /** A relay has no indices. It gets one virtual node, at a position that it does not take. */
  public VirtualNodes(Peer self, List<Integer> indices, int successorLimit, IntSupplier replicas) {
    this.replicas = replicas;
    this.successorLimit = successorLimit;
    this.relay = indices.isEmpty();
    this.vnodes = ringOf(self, relay ? List.of(0) : indices);
  }

  /** Makes these positions a ring of their own, in which each precedes the next. */
  public void reset(Peer self, List<Integer> indices) {
    vnodes = ringOf(self, indices);
  }

  private static VirtualNode[] ringOf(Peer self, List<Integer> indices) {
    VirtualNode[] vnodes = new VirtualNode[indices.size()];
    List<Position> own =
        indices.stream()
            .map(index -> Position.of(self, index))
            .sorted(Comparator.comparing(Position::point))
            .toList();
    for (int i = 0; i < vnodes.length; i++) {
      Position before = own.get(Math.floorMod(i - 1, vnodes.length));
      Position after = own.get((i + 1) % vnodes.length);
      vnodes[i] = new VirtualNode(own.get(i), before, List.of(after), List.of());
    }
    return vnodes;
  }

  public boolean isRelay() {
    return relay;
  }

  /** How many of the following nodes a successor list covers without a gap. */
  public int successorLimit() {
    return Math.max(successorLimit, replicas.getAsInt() - 1);
  }

  public int size() {
    return vnodes.length;
  }

  public VirtualNode get(int local) {
    return vnodes[local];
  }

  public void set(int local, VirtualNode vnode) {
    vnodes[local] = vnode;
  }

  public List<VirtualNode> all() {
    return List.of(vnodes);
  }

  /** The first local position at or after the point. */
  public int atOrAfter(Point point) {
    int low = 0;
    int high = vnodes.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (vnodes[middle].position().point().compareTo(point) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low % vnodes.length;
  }

  /** The last local position strictly before the point. */
  public int before(Point point) {
    return Math.floorMod(atOrAfter(point) - 1, vnodes.length);
  }

  /** The local position after this one. */
  public Position next(int local) {
    return vnodes[(local + 1) % vnodes.length].position();
  }

  /** The local position nearest to the point, on either side. */
  public Position nearest(Point point) {
    Position after = vnodes[atOrAfter(point)].position();
    return Distance.nearest(point, vnodes[before(point)].position(), List.of(after), List.of());
  }

  /** Some of the nodes in the successor lists that share this one's zone or machine. */
  public List<Peer> nearby() {
    Peer self = vnodes[0].position().peer();
    return all().stream()
        .flatMap(vnode -> vnode.successors().stream())
        .map(Position::peer)
        .filter(peer -> !peer.is(self) && peer.failsWith(self))
        .distinct()
        .limit(MOST_NEARBY)
        .toList();
  }

  public boolean hasIndex(int index) {
    return !relay && all().stream().anyMatch(vnode -> vnode.position().index() == index);
  }

  public boolean owns(Point point) {
    return !relay && vnodes[atOrAfter(point)].arc().contains(point);
  }

  /** Sets a successor list from what others say, except about this node's own positions. */
  void setSuccessors(int local, List<Position> known) {
    NodeId self = vnodes[local].position().node();
    List<Position> candidates = new ArrayList<>(known);
    candidates.removeIf(candidate -> candidate.node().equals(self));
    candidates.add(next(local));
    vnodes[local] = vnodes[local].withSuccessors(candidates, successorLimit(), replicas.getAsInt());
  }

  /** Adopts a successor that has answered, and its successor list. */
  public void follow(int local, Neighbours successor) {
    Position position = vnodes[local].position();
    List<Position> candidates = new ArrayList<>(successor.successors());
    candidates.removeIf(candidate -> !candidate.isBetween(successor.position(), position));
    candidates.add(successor.position());
    setSuccessors(local, candidates);
  }

  /**
   * Sets a position's neighbours from a lookup of its point that avoided this node. If the node
   * lacks the position, it gains it, which changes the local indices.
   */
  public void enter(Position position, LookupResult.Found place) {
    if (!vnodes[atOrAfter(position.point())].position().point().equals(position.point())) {
      insert(position);
    }
    int local = atOrAfter(position.point());
    follow(local, place.owner());
    Position own = vnodes[before(position.point())].position();
    Position found = place.lastHop();
    vnodes[local] = vnodes[local].withPredecessor(found.isBetween(own, position) ? found : own);
  }

  private void insert(Position position) {
    vnodes = Arrays.copyOf(vnodes, vnodes.length + 1);
    vnodes[vnodes.length - 1] = new VirtualNode(position, position, List.of(position), List.of());
    Arrays.sort(vnodes, Comparator.comparing(vnode -> vnode.position().point()));
    int before = before(position.point());
    setSuccessors(before, vnodes[before].successors());
  }

  /** Forgets a node at one position. If no other node is left as a successor, fingers step in. */
  public void drop(int local, NodeId node) {
    VirtualNode vnode = vnodes[local];
    List<Position> fingers = vnode.fingers().stream().filter(f -> !f.node().equals(node)).toList();
    vnodes[local] = vnode.withFingers(fingers);
    List<Position> rest = new ArrayList<>(vnode.successors());
    if (rest.removeIf(successor -> successor.node().equals(node))) {
      if (rest.stream().allMatch(successor -> successor.node().equals(vnode.position().node()))) {
        rest.addAll(fingers);
      }
      setSuccessors(local, rest);
    }
  }
}

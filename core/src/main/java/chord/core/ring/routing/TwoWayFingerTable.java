package chord.core.ring.routing;

import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.state.Distance;
import chord.core.ring.state.VirtualNode;
import chord.core.ring.state.VirtualNodes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chord's fingers, and as many again backwards. A lookup goes to whichever known position is
 * nearest to its target, on either side, which takes about ⅓·log₂N hops instead of ½·log₂N.
 */
final class TwoWayFingerTable implements RoutingTable {
  private final VirtualNodes vnodes;
  private final FingerTable forward;

  /** For each local position, the owners of the points a power of two behind it. */
  private final List<List<Position>> backward;

  TwoWayFingerTable(VirtualNodes vnodes) {
    this.vnodes = vnodes;
    this.forward = new FingerTable(vnodes);
    this.backward = new ArrayList<>(Collections.nCopies(vnodes.size(), List.of()));
  }

  @Override
  public Position closestPrecedingNode(Point target, List<NodeId> avoid) {
    List<Position> behind = backward.get(vnodes.atOrAfter(target));
    return Distance.lastBefore(target, forward.closestPrecedingNode(target, avoid), behind, avoid);
  }

  @Override
  public @Nullable Position shortcut(Point target, List<NodeId> avoid) {
    Position own = vnodes.nearest(target);
    VirtualNode before = vnodes.get(vnodes.before(target));
    int after = vnodes.atOrAfter(target);
    Position best = own;
    for (List<Position> known :
        List.of(
            before.successors(),
            before.fingers(),
            backward.get(after),
            List.of(vnodes.get(after).predecessor()))) {
      best = Distance.nearest(target, best, known, avoid);
    }
    return best.node().equals(own.node()) ? null : best;
  }

  @Override
  public void fixFingers(int local, RingProbe probe, Runnable done) {
    forward.fixFingers(
        local,
        probe,
        () -> {
          int slot = slotOf(local, vnodes.get(local).predecessor());
          fixFrom(slot, local, new ArrayList<>(), probe, done);
        });
  }

  @Override
  public void forget(NodeId node) {
    backward.replaceAll(list -> list.stream().filter(p -> !p.node().equals(node)).toList());
  }

  @Override
  public void renumber() {
    Collections.fill(backward, List.of());
  }

  @Override
  public List<Position> entries(int local) {
    return Stream.concat(forward.entries(local).stream(), backward.get(local).stream()).toList();
  }

  /** Goes back as far as the previous local position, whose own fingers take over from there. */
  private void fixFrom(int slot, int local, List<Position> found, RingProbe probe, Runnable done) {
    Position own = vnodes.get(local).position();
    Position previous = vnodes.get(vnodes.before(own.point())).position();
    // Half way round is the last forward finger.
    if (slot >= Math.min(Point.BITS - 1, slotOf(local, previous))) {
      backward.set(local, found.stream().distinct().toList());
      done.run();
      return;
    }
    probe.findSuccessor(
        own.point().minus(Point.ZERO.plusPowerOfTwo(slot)),
        backward.get(local).stream().filter(p -> slotOf(local, p) == slot).findAny().orElse(null),
        owner -> {
          owner.filter(it -> !it.node().equals(own.node())).ifPresent(found::add);
          fixFrom(slot + 1, local, found, probe, done);
        });
  }

  /** The first slot that starts behind the other position. */
  private int slotOf(int local, Position other) {
    int bits = vnodes.get(local).position().point().minus(other.point()).bitLength();
    return bits == 0 ? Point.BITS : bits;
  }
}

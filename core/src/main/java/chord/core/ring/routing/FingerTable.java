package chord.core.ring.routing;

import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.state.Distance;
import chord.core.ring.state.VirtualNode;
import chord.core.ring.state.VirtualNodes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chord's finger table: for each power of two, the owner of the point that far ahead. */
final class FingerTable implements RoutingTable {
  private final VirtualNodes vnodes;

  FingerTable(VirtualNodes vnodes) {
    this.vnodes = vnodes;
  }

  /**
   * As in the paper's section on failures, the successor list is searched too. The search starts
   * from the last of this node's positions before the target.
   */
  @Override
  public Position closestPrecedingNode(Point target, List<NodeId> avoid) {
    VirtualNode vnode = vnodes.get(vnodes.before(target));
    Position finger = closestPrecedingFinger(vnode, target, avoid);
    List<Position> successors = vnode.successors();
    boolean pastAllSuccessors =
        !finger.equals(vnode.position())
            && successors.get(successors.size() - 1).isBetween(vnode.position(), finger);
    return pastAllSuccessors ? finger : Distance.lastBefore(target, finger, successors, avoid);
  }

  /** The paper's loop, from the farthest finger down. With none, it gives the position itself. */
  private static Position closestPrecedingFinger(
      VirtualNode vnode, Point target, List<NodeId> avoid) {
    List<Position> fingers = vnode.fingers();
    for (int i = fingers.size() - 1; i >= 0; i--) {
      Position finger = fingers.get(i);
      if (finger.point().isBetween(vnode.position().point(), target)
          && (avoid.isEmpty() || !avoid.contains(finger.node()))) {
        return finger;
      }
    }
    return vnode.position();
  }

  /**
   * The paper fixes one of the 160 slots at a time. This fixes each distinct finger in turn, and
   * first asks the present one whether it still owns the slot's start: one call in a quiet ring.
   */
  @Override
  public void fixFingers(int local, RingProbe probe, Runnable done) {
    VirtualNode vnode = vnodes.get(local);
    fixFrom(vnode.reach(vnode.successor()), local, probe, done);
  }

  @Override
  public List<Position> entries(int local) {
    return vnodes.get(local).fingers();
  }

  /** The first successor past the slot's start, if the list goes so far. */
  private @Nullable Position firstListed(VirtualNode vnode, int slot) {
    List<Position> successors = vnode.successors();
    int gapless = vnodes.successorLimit();
    if (successors.size() >= gapless && vnode.reach(successors.get(gapless - 1)) > slot) {
      for (Position successor : successors) {
        if (vnode.reach(successor) > slot) {
          return successor;
        }
      }
    }
    return null;
  }

  private void fixFrom(int slot, int local, RingProbe probe, Runnable done) {
    if (slot == Point.BITS) {
      done.run();
      return;
    }
    VirtualNode vnode = vnodes.get(local);
    Position present = vnode.finger(slot);
    // A finger beyond the slot's own stretch may only be filling a hole, far from the true owner.
    Position near =
        vnode.reach(present) == slot + 1 && !present.equals(vnode.position()) ? present : null;
    Position listed = firstListed(vnode, slot);
    probe.findSuccessor(
        vnode.position().point().plusPowerOfTwo(slot),
        listed != null ? listed : near,
        found -> {
          int next = slot + 1;
          boolean confirmed =
              found.isPresent() && found.get().equals(near) && vnode.equals(vnodes.get(local));
          if (found.isPresent() && !confirmed) {
            Position owner = found.get();
            vnodes.set(local, vnodes.get(local).withFinger(slot, owner));
            next = vnode.reach(owner) > slot ? vnode.reach(owner) : Point.BITS;
          }
          fixFrom(next, local, probe, done);
        });
  }
}

package chord.core.ring;

import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chord's fingers, and as many again backwards. A lookup goes to whichever known position is
 * nearest to its target, on either side, which takes about ⅓·log₂N hops instead of ½·log₂N.
 */
final class TwoWayFingers implements RoutingTable {
  private final Tables tables;
  private final Fingers forward;

  /** For each local position, the owners of the points a power of two behind it. */
  private final List<List<Position>> backward;

  TwoWayFingers(Tables tables) {
    this.tables = tables;
    this.forward = new Fingers(tables);
    this.backward = new ArrayList<>(Collections.nCopies(tables.size(), List.of()));
  }

  @Override
  public Position preceding(Point target, List<NodeId> avoid) {
    List<Position> behind = backward.get(tables.atOrAfter(target));
    return Distance.lastBefore(target, forward.preceding(target, avoid), behind, avoid);
  }

  @Override
  public @Nullable Position shortcut(Point target, List<NodeId> avoid) {
    Position own = tables.nearest(target);
    Table before = tables.get(tables.before(target));
    int after = tables.atOrAfter(target);
    Position best = own;
    for (List<Position> known :
        List.of(
            before.successors(),
            before.fingers(),
            backward.get(after),
            List.of(tables.get(after).predecessor()))) {
      best = Distance.nearest(target, best, known, avoid);
    }
    return best.node().equals(own.node()) ? null : best;
  }

  @Override
  public void refresh(int local, Scout scout, Runnable done) {
    forward.refresh(
        local,
        scout,
        () -> {
          int slot = slotOf(local, tables.get(local).predecessor());
          refreshFrom(slot, local, new ArrayList<>(), scout, done);
        });
  }

  @Override
  public void forget(NodeId node) {
    backward.replaceAll(list -> list.stream().filter(p -> !p.node().equals(node)).toList());
  }

  @Override
  public List<Position> entries(int local) {
    return Stream.concat(forward.entries(local).stream(), backward.get(local).stream()).toList();
  }

  /** Goes back as far as the previous local position, whose own fingers take over from there. */
  private void refreshFrom(int slot, int local, List<Position> found, Scout scout, Runnable done) {
    Position own = tables.get(local).position();
    Position previous = tables.get(tables.before(own.point())).position();
    // Half way round is the last forward finger.
    if (slot >= Math.min(Point.BITS - 1, slotOf(local, previous))) {
      backward.set(local, found.stream().distinct().toList());
      done.run();
      return;
    }
    scout.find(
        own.point().minus(Point.ZERO.plusPowerOfTwo(slot)),
        backward.get(local).stream().filter(p -> slotOf(local, p) == slot).findAny().orElse(null),
        owner -> {
          if (owner != null && !owner.node().equals(own.node())) {
            found.add(owner);
          }
          refreshFrom(slot + 1, local, found, scout, done);
        });
  }

  /** The first slot that starts behind the other position. */
  private int slotOf(int local, Position other) {
    int bits = tables.get(local).position().point().minus(other.point()).bitLength();
    return bits == 0 ? Point.BITS : bits;
  }
}

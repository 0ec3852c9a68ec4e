package chord.core.ring;

import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import java.util.List;

/**
 * Chord's finger table: for each power of two, the owner of the point that far ahead.
 *
 * <p>A pass visits each distinct finger, not each of the 160 slots, and first asks the present
 * finger whether it still owns the slot's start. In a quiet ring that is one call for each.
 */
final class Fingers implements RoutingTable {
  private final Tables tables;

  Fingers(Tables tables) {
    this.tables = tables;
  }

  @Override
  public Position preceding(Point target, List<NodeId> avoid) {
    Table table = tables.get(tables.before(target));
    Position finger = Distance.lastBefore(target, table.position(), table.fingers(), avoid);
    return Distance.lastBefore(target, finger, table.successors(), avoid);
  }

  @Override
  public void refresh(int local, Scout scout, Runnable done) {
    Table table = tables.get(local);
    refreshFrom(table.reach(table.successor()), local, scout, done);
  }

  @Override
  public List<Position> entries(int local) {
    return tables.get(local).fingers();
  }

  private void refreshFrom(int slot, int local, Scout scout, Runnable done) {
    if (slot == Point.BITS) {
      done.run();
      return;
    }
    Table table = tables.get(local);
    Position present = table.finger(slot);
    // A finger beyond the slot's own stretch may only be filling a hole, far from the true owner.
    boolean near = table.reach(present) == slot + 1 && !present.equals(table.position());
    scout.find(
        table.position().point().plusPowerOfTwo(slot),
        near ? present : null,
        owner -> {
          int next = slot + 1;
          if (owner != null) {
            tables.set(local, tables.get(local).withFinger(slot, owner));
            next = table.reach(owner) > slot ? table.reach(owner) : Point.BITS;
          }
          refreshFrom(next, local, scout, done);
        });
  }
}

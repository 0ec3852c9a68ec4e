package chord.core.ring;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.RingMessage.Step;
import chord.core.rpc.Rpc;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * Keeps finger tables right, one position's pass at a time.
 *
 * <p>A pass visits each distinct finger, not each of the 160 slots, and first asks the present
 * finger whether it still owns the slot's start. In a quiet ring that is one call for each.
 */
final class FingerRefresh {
  private final Rpc rpc;
  private final Tables tables;
  private final Consumer<NodeId> onAbsent;
  private final Timetable timetable;
  private final BitSet passing = new BitSet();
  private boolean stopped;

  FingerRefresh(
      Rpc rpc, Scheduler scheduler, Settings settings, Tables tables, Consumer<NodeId> onAbsent) {
    this.rpc = rpc;
    this.tables = tables;
    this.onAbsent = onAbsent;
    this.timetable =
        new Timetable(
            scheduler,
            tables.size(),
            settings.probeTimeout(),
            settings.fingersEvery(),
            locals -> locals.forEach(this::startPass));
  }

  void hurry(int local) {
    timetable.hurry(local);
  }

  void stop() {
    stopped = true;
    timetable.stop();
  }

  private void startPass(int local) {
    if (!passing.get(local)) {
      passing.set(local);
      Table table = tables.get(local);
      refresh(local, table.reach(table.successor()));
    }
  }

  private void refresh(int local, int slot) {
    if (slot == Point.BITS) {
      passing.clear(local);
      return;
    }
    Table table = tables.get(local);
    Position present = table.finger(slot);
    // A finger beyond the slot's own stretch may only be filling a hole, far from the true owner.
    boolean near = table.reach(present) == slot + 1 && !present.equals(table.position());
    find(local, slot, near ? present.peer() : rpc.self(), near);
  }

  private void find(int local, int slot, Peer first, boolean asOwner) {
    Point start = tables.get(local).position().point().plusPowerOfTwo(slot);
    Consumer<Lookup> done =
        result -> {
          if (stopped) {
            return;
          }
          if (result instanceof Lookup.Found found) {
            Position owner = found.owner().position();
            Table table = tables.get(local).withFinger(slot, owner);
            tables.set(local, table);
            refresh(local, table.reach(owner) > slot ? table.reach(owner) : Point.BITS);
          } else if (asOwner) {
            find(local, slot, rpc.self(), false);
          } else {
            refresh(local, slot + 1);
          }
        };
    new IterativeLookup(rpc, new Step(start, List.of(), asOwner), onAbsent, done).startAt(first);
  }
}

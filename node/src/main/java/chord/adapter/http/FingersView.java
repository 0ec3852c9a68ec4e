package chord.adapter.http;

import chord.core.id.Point;
import chord.core.node.NodeMessage.Report;
import chord.core.ring.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The answer of /api/fingers: one node's finger tables, in ring order. */
record FingersView(String id, List<Fingers> positions) {
  /** One position's distinct fingers, nearest first. The first is its successor. */
  record Fingers(String point, List<Finger> fingers) {}

  /** The target of the slots from first to last, both included. */
  record Finger(int firstSlot, int lastSlot, Place target) {}

  static FingersView of(Report report) {
    return new FingersView(
        report.peer().id().toString(),
        report.tables().stream()
            .sorted(Comparator.comparing(table -> table.position().point()))
            .map(FingersView::fingers)
            .toList());
  }

  private static Fingers fingers(Table table) {
    List<Finger> fingers = new ArrayList<>();
    for (int slot = 0; slot < Point.BITS; slot = table.reach(table.finger(slot))) {
      fingers.add(
          new Finger(slot, table.reach(table.finger(slot)) - 1, Place.of(table.finger(slot))));
    }
    return new Fingers(table.position().point().toHex(), fingers);
  }
}

package chord.core.ring;

import chord.core.id.Arc;
import chord.core.id.Position;
import java.util.List;

/** A position and what lies around it, as its own node tells others. */
public record Neighbours(Position position, Position predecessor, List<Position> successors) {
  static Neighbours of(Table table) {
    return new Neighbours(table.position(), table.predecessor(), table.successors());
  }

  public Arc arc() {
    return new Arc(predecessor.point(), position.point());
  }
}

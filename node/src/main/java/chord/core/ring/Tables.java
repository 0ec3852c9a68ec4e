package chord.core.ring;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.RingMessage.Next;
import chord.core.ring.RingMessage.Owner;
import chord.core.ring.RingMessage.Step;
import chord.core.ring.RingMessage.Stuck;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** The tables of all this node's positions, in ring order, and the routing decision they make. */
final class Tables {
  private final int successorLimit;
  private final Table[] tables;

  /** Starts as a ring of this node's positions alone. */
  Tables(Peer self, int positions, int successorLimit) {
    this.successorLimit = successorLimit;
    List<Position> own =
        IntStream.range(0, positions)
            .mapToObj(index -> Position.of(self, index))
            .sorted(Comparator.comparing(Position::point))
            .toList();
    tables = new Table[positions];
    for (int i = 0; i < positions; i++) {
      Position before = own.get(Math.floorMod(i - 1, positions));
      tables[i] = new Table(own.get(i), before, List.of(own.get((i + 1) % positions)), List.of());
    }
  }

  int size() {
    return tables.length;
  }

  Table get(int local) {
    return tables[local];
  }

  void set(int local, Table table) {
    tables[local] = table;
  }

  List<Table> all() {
    return List.of(tables);
  }

  /** The first local position at or after the point. */
  int atOrAfter(Point point) {
    int low = 0;
    int high = tables.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (tables[middle].position().point().compareTo(point) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low % tables.length;
  }

  /** The last local position strictly before the point. */
  int before(Point point) {
    return Math.floorMod(atOrAfter(point) - 1, tables.length);
  }

  boolean owns(Point point) {
    return tables[atOrAfter(point)].arc().contains(point);
  }

  /** Sets a successor list from hearsay, except that this node knows its own positions best. */
  void setSuccessors(int local, List<Position> hearsay) {
    NodeId self = tables[local].position().node();
    List<Position> candidates = new ArrayList<>(hearsay);
    candidates.removeIf(candidate -> candidate.node().equals(self));
    candidates.add(tables[(local + 1) % tables.length].position());
    tables[local] = tables[local].withSuccessors(candidates, successorLimit);
  }

  /** Takes a successor that has answered, together with its list. */
  void follow(int local, Neighbours successor) {
    Position position = tables[local].position();
    List<Position> candidates = new ArrayList<>(successor.successors());
    candidates.removeIf(candidate -> !candidate.isBetween(successor.position(), position));
    candidates.add(successor.position());
    setSuccessors(local, candidates);
  }

  /** Takes a position's place from a lookup of its own point that avoided this node. */
  void enter(int local, Lookup.Found place) {
    follow(local, place.owner());
    Position position = tables[local].position();
    Position own = tables[before(position.point())].position();
    Position found = place.lastHop();
    tables[local] = tables[local].withPredecessor(found.isBetween(own, position) ? found : own);
  }

  /** One step of a lookup: {@link Next}, {@link Owner} or {@link Stuck}. */
  RingMessage route(Step step) {
    Point target = step.target();
    if (step.asOwner()) {
      // A position that joined a moment ago is known to its successor before anyone else.
      Table table = tables[atOrAfter(target)];
      return table.arc().contains(target) || step.avoid().contains(table.predecessor().node())
          ? new Owner(Neighbours.of(table))
          : new Next(table.position(), table.predecessor().peer(), true);
    }
    Table table = tables[before(target)];
    Position closer = table.closestPreceding(target, step.avoid());
    if (!closer.equals(table.position())) {
      return new Next(table.position(), closer.peer(), false);
    }
    for (Position successor : table.successors()) {
      if (!step.avoid().contains(successor.node())) {
        return new Next(table.position(), successor.peer(), true);
      }
    }
    return new Stuck();
  }
}

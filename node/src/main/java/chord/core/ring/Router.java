package chord.core.ring;

import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.RingMessage.Next;
import chord.core.ring.RingMessage.Owner;
import chord.core.ring.RingMessage.Step;
import chord.core.ring.RingMessage.Stuck;

/**
 * Takes one step of a lookup, holding whatever the routing table proposes to its {@link Course}.
 */
record Router(Tables tables, RoutingTable routing) {
  /** {@link Next}, {@link Owner} or {@link Stuck}. */
  RingMessage route(Step step) {
    Point target = step.target();
    if (step.course() == Course.OWNER || (step.course() == Course.NEARER && tables.owns(target))) {
      return answerAsOwner(step);
    }
    Table table = tables.get(tables.before(target));
    Position closer = routing.preceding(target, step.avoid());
    if (closer.equals(table.position())) {
      return nameOwner(table, step);
    }
    Position shortcut =
        step.course() == Course.CLOCKWISE ? null : routing.shortcut(target, step.avoid());
    if (shortcut != null && (step.course() == Course.OPEN || isNearer(shortcut, target))) {
      boolean passes = !shortcut.point().isBetween(table.position().point(), target);
      Course course = passes ? Course.NEARER : step.course();
      return new Next(tables.nearest(target), shortcut.peer(), course);
    }
    boolean turnsAway = step.course() == Course.NEARER && !isNearer(closer, target);
    return new Next(table.position(), closer.peer(), turnsAway ? Course.CLOCKWISE : step.course());
  }

  /** A position that joined a moment ago is known to its successor before anyone else. */
  private RingMessage answerAsOwner(Step step) {
    Table table = tables.get(tables.atOrAfter(step.target()));
    return table.arc().contains(step.target()) || step.avoid().contains(table.predecessor().node())
        ? new Owner(Neighbours.of(table))
        : new Next(table.position(), table.predecessor().peer(), Course.OWNER);
  }

  private static RingMessage nameOwner(Table predecessor, Step step) {
    for (Position successor : predecessor.successors()) {
      if (!step.avoid().contains(successor.node())) {
        return new Next(predecessor.position(), successor.peer(), Course.OWNER);
      }
    }
    return new Stuck();
  }

  private boolean isNearer(Position hop, Point target) {
    return Distance.eitherWay(hop, target) < Distance.eitherWay(tables.nearest(target), target);
  }
}

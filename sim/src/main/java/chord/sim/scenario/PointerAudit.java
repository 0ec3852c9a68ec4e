package chord.sim.scenario;

import chord.core.Routing;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.node.Node;
import chord.core.ring.state.VirtualNode;
import chord.sim.cluster.Machine;
import chord.sim.scenario.Pointer.Kind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Judges nodes' pointers against the ring as it is at one instant. In a partition each side is a
 * ring of its own, since that is the best that stabilization can reach.
 */
public final class PointerAudit {
  /** How many pointers of each kind are wrong. Entries of other tables count as fingers. */
  record Counts(int successors, int predecessors, int fingers) {
    static final Counts NONE = new Counts(0, 0, 0);

    Counts max(Counts other) {
      return new Counts(
          Math.max(successors, other.successors),
          Math.max(predecessors, other.predecessors),
          Math.max(fingers, other.fingers));
    }
  }

  private final Stage stage;
  private final NavigableMap<Point, Position> mainRing = new TreeMap<>();
  private final NavigableMap<Point, Position> cutOffRing = new TreeMap<>();

  /** It holds until a node comes or goes, or the partition changes. */
  public PointerAudit(Stage stage) {
    this.stage = stage;
    for (Machine machine : stage.cluster().machines()) {
      NavigableMap<Point, Position> ring = ringOf(machine);
      machine.vnodes().forEach(vnode -> ring.put(vnode.position().point(), vnode.position()));
    }
  }

  /** The pointers of all of a machine's positions, right and wrong. */
  public List<Pointer> pointersOf(Machine machine) {
    List<Pointer> pointers = new ArrayList<>();
    Node node = machine.node();
    if (node == null) {
      return pointers;
    }
    NavigableMap<Point, Position> ring = ringOf(machine);
    boolean flexible = stage.scenario().settings().routing() == Routing.FLEXIBLE;
    List<VirtualNode> vnodes = node.vnodes();
    for (int local = 0; local < vnodes.size(); local++) {
      VirtualNode vnode = vnodes.get(local);
      Position own = vnode.position();
      Position next = owner(ring, own.point().next());
      pointers.add(new Pointer(Kind.SUCCESSOR, 0, own, vnode.successor(), next));
      pointers.add(new Pointer(Kind.PREDECESSOR, 0, own, vnode.predecessor(), before(ring, own)));
      if (!flexible) {
        addFingers(vnode, ring, pointers);
      }
      for (Position entry : node.routingEntries(local)) {
        if (flexible || !vnode.fingers().contains(entry)) {
          pointers.add(new Pointer(Kind.ENTRY, 0, own, entry, owner(ring, entry.point())));
        }
      }
    }
    return pointers;
  }

  Counts countWrong() {
    Map<Kind, Integer> wrong = new EnumMap<>(Kind.class);
    stage.cluster().machines().stream()
        .flatMap(machine -> pointersOf(machine).stream())
        .filter(Pointer::isWrong)
        .forEach(pointer -> wrong.merge(pointer.kind(), 1, Integer::sum));
    return new Counts(
        wrong.getOrDefault(Kind.SUCCESSOR, 0),
        wrong.getOrDefault(Kind.PREDECESSOR, 0),
        wrong.getOrDefault(Kind.FINGER, 0) + wrong.getOrDefault(Kind.ENTRY, 0));
  }

  /** Past the successor, slots that agree in both their entry and its true value are one finger. */
  private static void addFingers(
      VirtualNode vnode, NavigableMap<Point, Position> ring, List<Pointer> pointers) {
    Position own = vnode.position();
    int slot = vnode.reach(vnode.successor());
    while (slot < Point.BITS) {
      Position to = vnode.finger(slot);
      Position should = owner(ring, own.point().plusPowerOfTwo(slot));
      if (!to.equals(own) || !should.equals(own)) {
        pointers.add(new Pointer(Kind.FINGER, slot, own, to, should));
      }
      slot = Math.min(vnode.reach(to), vnode.reach(should));
    }
  }

  private NavigableMap<Point, Position> ringOf(Machine machine) {
    return stage.isCutOff().test(machine) ? cutOffRing : mainRing;
  }

  private static Position owner(NavigableMap<Point, Position> ring, Point point) {
    Map.Entry<Point, Position> entry = ring.ceilingEntry(point);
    return (entry != null ? entry : ring.firstEntry()).getValue();
  }

  private static Position before(NavigableMap<Point, Position> ring, Position position) {
    Map.Entry<Point, Position> entry = ring.lowerEntry(position.point());
    return (entry != null ? entry : ring.lastEntry()).getValue();
  }
}

package chord.core.ring.routing;

import chord.core.id.Arc;
import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.state.Distance;
import chord.core.ring.state.VirtualNode;
import chord.core.ring.state.VirtualNodes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * FRT-Chord's table (Nagao and Shudo, 2011). It learns every position that it meets. When full, it
 * drops the entry whose two neighbours in the table are closest in log distance. A small table thus
 * spreads out much as fingers do, and a large one holds the whole ring.
 *
 * <p>All of a node's positions share one table, and distances count from the last of them before an
 * entry. Only entries in use are checked, so maintenance does not grow with the table.
 */
final class FlexibleRoutingTable implements RoutingTable {
  private static final class Entry {
    final Position position;

    /**
     * The gap that dropping it would leave: its next neighbour's distance over its previous one's.
     */
    double worth;

    /** Whether it was handed out as a hop, and has not been seen since. */
    boolean unconfirmed;

    Entry(Position position) {
      this.position = position;
    }
  }

  /** With fewer entries past the successors, lookups in a large ring would run out of steps. */
  private static final int LEAST_ROOM = 3;

  private static final int LOOKUPS_PER_PASS = 3;
  private static final Comparator<Entry> BY_WORTH =
      Comparator.<Entry>comparingDouble(entry -> entry.worth)
          .thenComparing(entry -> entry.position.point());

  private final VirtualNodes vnodes;
  private final int room;
  private final RandomGenerator random;
  private final NavigableMap<Point, Entry> byPoint = new TreeMap<>();
  private final NavigableSet<Entry> byWorth = new TreeSet<>(BY_WORTH);

  /** The size is for each local position, and counts its predecessor and successors. */
  FlexibleRoutingTable(VirtualNodes vnodes, int size, RandomGenerator random) {
    this.vnodes = vnodes;
    this.room = vnodes.size() * Math.max(LEAST_ROOM, size - vnodes.successorLimit() - 1);
    this.random = random;
  }

  @Override
  public Position closestPrecedingNode(Point target, List<NodeId> avoid) {
    VirtualNode vnode = vnodes.get(vnodes.before(target));
    Position best = Distance.lastBefore(target, vnode.position(), vnode.successors(), avoid);
    Position predecessor = vnodes.get(vnodes.atOrAfter(target)).predecessor();
    best = Distance.lastBefore(target, best, List.of(predecessor), avoid);
    Entry entry = before(target);
    for (int left = byPoint.size(); entry != null && left > 0; left--) {
      if (!entry.position.point().isBetween(best.point(), target)) {
        break;
      }
      if (!avoid.contains(entry.position.node())) {
        entry.unconfirmed = true;
        return entry.position;
      }
      entry = before(entry.position.point());
    }
    return best;
  }

  @Override
  public boolean learns() {
    return true;
  }

  @Override
  public void learn(Position position) {
    Entry known = byPoint.get(position.point());
    if (known != null && known.position.peer().generation() >= position.peer().generation()) {
      known.unconfirmed = false;
      return;
    }
    if (known != null) {
      remove(known);
    }
    if (!isNeighbour(position)) {
      Entry entry = new Entry(position);
      byPoint.put(position.point(), entry);
      appraise(entry);
      appraiseAround(position.point());
      if (byPoint.size() > room) {
        remove(byWorth.first());
      }
    }
  }

  @Override
  public void forget(NodeId node) {
    byPoint.values().stream()
        .filter(entry -> entry.position.node().equals(node))
        .toList()
        .forEach(this::remove);
  }

  @Override
  public void fixFingers(int local, RingProbe probe, Runnable done) {
    for (Entry entry : stretch(local)) {
      if (isNeighbour(entry.position)) {
        remove(entry);
      } else if (entry.unconfirmed) {
        probe.visit(entry.position, visit -> entry.unconfirmed = false, () -> remove(entry));
      }
    }
    explore(LOOKUPS_PER_PASS, local, probe, done);
  }

  @Override
  public List<Position> entries(int local) {
    return stretch(local).stream().map(entry -> entry.position).toList();
  }

  /** Looks up points spread evenly in log distance, which clients' keys are not. */
  private void explore(int lookups, int local, RingProbe probe, Runnable done) {
    VirtualNode vnode = vnodes.get(local);
    if (lookups == 0) {
      vnodes.set(local, vnode.withFingers(asFingers(vnode)));
      done.run();
      return;
    }
    Position next = vnodes.next(local);
    Position known =
        Distance.lastBefore(next.point(), vnode.position(), vnode.successors(), List.of());
    double far = distance(vnode, next);
    double near = Math.min(far, distance(vnode, known));
    long share = (long) Math.scalb(near * StrictMath.pow(far / near, random.nextDouble()), 63);
    Point offset = new Point((int) (share >>> 31), share << 33, 0);
    probe.findSuccessor(
        vnode.position().point().minus(Point.ZERO.minus(offset)),
        null,
        owner -> {
          owner.ifPresent(this::learn);
          explore(lookups - 1, local, probe, done);
        });
  }

  /** The first entry for each slot: to show, and to fall back on if all successors die. */
  private List<Position> asFingers(VirtualNode vnode) {
    List<Position> fingers = new ArrayList<>();
    for (int slot = vnode.reach(vnode.successor()); slot < Point.BITS; ) {
      Entry entry = after(vnode.position().point().plusPowerOfTwo(slot).previous());
      if (entry == null || vnode.reach(entry.position) <= slot) {
        break;
      }
      fingers.add(entry.position);
      slot = vnode.reach(entry.position);
    }
    return fingers;
  }

  private boolean isNeighbour(Position position) {
    VirtualNode before = vnodes.get(vnodes.before(position.point()));
    return position.node().equals(before.position().node())
        || before.successors().contains(position)
        || vnodes.get(vnodes.atOrAfter(position.point())).predecessor().equals(position);
  }

  private void remove(Entry entry) {
    if (byPoint.remove(entry.position.point(), entry)) {
      byWorth.remove(entry);
      appraiseAround(entry.position.point());
    }
  }

  private void appraiseAround(Point point) {
    appraise(before(point));
    appraise(after(point));
  }

  private void appraise(@Nullable Entry entry) {
    if (entry == null) {
      return;
    }
    Point point = entry.position.point();
    int local = vnodes.before(point);
    VirtualNode vnode = vnodes.get(local);
    Position previous = Distance.lastBefore(point, vnode.position(), vnode.successors(), List.of());
    Position next = vnodes.next(local);
    Entry lower = before(point);
    Entry higher = after(point);
    if (lower != null && lower.position.isBetween(previous, entry.position)) {
      previous = lower.position;
    }
    if (higher != null && higher.position.isBetween(entry.position, next)) {
      next = higher.position;
    }
    byWorth.remove(entry);
    entry.worth = distance(vnode, next) / distance(vnode, previous);
    byWorth.add(entry);
  }

  /** The entries from a local position to the next. */
  private List<Entry> stretch(int local) {
    Point from = vnodes.get(local).position().point();
    Point to = vnodes.next(local).point();
    if (from.compareTo(to) < 0) {
      return List.copyOf(byPoint.subMap(from, to).values());
    }
    List<Entry> entries = new ArrayList<>(byPoint.tailMap(from).values());
    entries.addAll(byPoint.headMap(to).values());
    return entries;
  }

  private @Nullable Entry before(Point point) {
    Map.Entry<Point, Entry> found = byPoint.lowerEntry(point);
    found = found != null ? found : byPoint.lastEntry();
    return found == null ? null : found.getValue();
  }

  private @Nullable Entry after(Point point) {
    Map.Entry<Point, Entry> found = byPoint.higherEntry(point);
    found = found != null ? found : byPoint.firstEntry();
    return found == null ? null : found.getValue();
  }

  /** The table's own position is a whole turn away. */
  private static double distance(VirtualNode from, Position to) {
    return new Arc(from.position().point(), to.point()).share();
  }
}

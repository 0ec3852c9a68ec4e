package chord.sim.overlay.can;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The simulator's record of who was last given each part of the torus. In CAN a key's owner follows
 * from the history of splits and takeovers, and not from the nodes' ids. Nodes never read this.
 */
final class PartitionTree {
  /** A zone with its holder, or else with two halves. */
  private static final class Vertex {
    final Zone zone;
    @Nullable CanNode holder;
    List<Vertex> halves = List.of();

    Vertex(Zone zone, @Nullable CanNode holder) {
      this.zone = zone;
      this.holder = holder;
    }

    Vertex toward(long key) {
      return halves.get(halves.get(0).zone.contains(key) ? 0 : 1);
    }
  }

  private final Vertex root = new Vertex(Zone.WHOLE, null);

  void assign(Zone zone, CanNode holder) {
    Vertex at = root;
    while (at.zone.depth() < zone.depth()) {
      if (at.halves.isEmpty()) {
        CanNode former = at.holder;
        at.halves = at.zone.halves().stream().map(half -> new Vertex(half, former)).toList();
        at.holder = null;
      }
      at = at.toward(zone.first());
    }
    at.holder = holder;
    at.halves = List.of();
  }

  /** It may be dead. */
  @Nullable CanNode holder(long key) {
    Vertex at = root;
    while (!at.halves.isEmpty()) {
      at = at.toward(key);
    }
    return at.holder;
  }

  /** The holders, dead or alive, of these zones and of all that abut them. */
  List<CanNode> holdersAround(List<Zone> zones, Torus torus) {
    List<CanNode> holders = new ArrayList<>();
    collect(root, zones, torus, holders);
    return holders;
  }

  private static void collect(Vertex at, List<Zone> zones, Torus torus, List<CanNode> holders) {
    if (torus.touch(at.zone, zones)) {
      if (at.holder != null && !holders.contains(at.holder)) {
        holders.add(at.holder);
      }
      at.halves.forEach(half -> collect(half, zones, torus, holders));
    }
  }
}

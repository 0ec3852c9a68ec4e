package chord.core.ring.maintenance;

import chord.core.Settings;
import chord.core.id.Arc;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.VirtualNodes;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Has a newcomer to a busy ring take its positions in steps, one each probe timeout and the
 * smallest arcs first. A node that has just started is slow until its code is compiled, and would
 * hold up every client if it led all its keys at once.
 *
 * <p>It holds the join lock throughout, so no other newcomer changes the places that it has found.
 * Stabilization corrects whatever else has changed, as it does after any slow join.
 */
final class SlowStart {
  /** Each step doubles the positions, but adds at most this fraction of them all. */
  private static final int PARTS = 8;

  private final Scheduler scheduler;
  private final Settings settings;
  private final VirtualNodes vnodes;
  private final JoinLock joinLock;
  private final Map<Position, LookupResult.Found> places;
  private final List<Position> order;
  private final Runnable onGrowth;

  /** Tells {@code onGrowth} of each step but the first. */
  SlowStart(
      Scheduler scheduler,
      Settings settings,
      VirtualNodes vnodes,
      JoinLock joinLock,
      Map<Position, LookupResult.Found> places,
      Runnable onGrowth) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.vnodes = vnodes;
    this.joinLock = joinLock;
    this.places = places;
    // Of two that follow the same position the nearer comes first, so neither splits the other.
    this.order = places.keySet().stream().sorted(Comparator.comparingDouble(this::share)).toList();
    this.onGrowth = onGrowth;
  }

  void start() {
    Position first = order.get(0);
    vnodes.reset(first.peer(), List.of(first.index()));
    take(0, 1);
  }

  private void take(int from, int to) {
    List<Position> added = order.subList(from, to);
    added.forEach(position -> vnodes.enter(position, places.get(position)));
    if (to == order.size()) {
      joinLock.releaseWhenLinked(added);
      return;
    }
    int next = Math.min(order.size(), to + Math.min(to, Math.max(1, order.size() / PARTS)));
    scheduler.after(
        settings.probeTimeout(),
        () -> {
          take(to, next);
          onGrowth.run();
        });
  }

  private double share(Position position) {
    return new Arc(places.get(position).lastHop().point(), position.point()).share();
  }
}

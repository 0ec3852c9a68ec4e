package chord.core.ring.maintenance;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Arc;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.lookup.IterativeLookup;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.VirtualNodes;
import chord.core.rpc.AllOf;
import chord.core.rpc.Rpc;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Has a newcomer to a busy ring take its positions in steps, the smallest arcs first. A node that
 * has just started is slow until its code is compiled, and would hold up every client if it led all
 * its keys at once.
 *
 * <p>It holds the join lock throughout, since the next joiner must see all these positions to
 * choose its own.
 */
final class SlowStart {
  /** Each step doubles the positions, but adds at most this fraction of them all. */
  private static final int PARTS = 4;

  /** A few long steps disturb less than many short ones, since each changes the ring. */
  private static final int STEP_IN_TIMEOUTS = 3;

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final VirtualNodes vnodes;
  private final JoinLock joinLock;
  private final Map<Position, LookupResult.Found> places;
  private final List<Position> order;
  private final Runnable onGrowth;

  /** Tells {@code onGrowth} of each step but the first. */
  SlowStart(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      VirtualNodes vnodes,
      JoinLock joinLock,
      Map<Position, LookupResult.Found> places,
      Runnable onGrowth) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.vnodes = vnodes;
    this.joinLock = joinLock;
    this.places = new HashMap<>(places);
    // Of two that follow the same position the nearer comes first, so neither splits the other.
    this.order = places.keySet().stream().sorted(Comparator.comparingDouble(this::share)).toList();
    this.onGrowth = onGrowth;
  }

  void start() {
    vnodes.reset(rpc.self(), List.of(order.get(0).index()));
    take(order.subList(0, 1));
  }

  private void take(List<Position> positions) {
    positions.forEach(position -> vnodes.enter(position, placeOf(position)));
    if (vnodes.size() == order.size()) {
      joinLock.releaseWhenLinked(positions);
    } else {
      scheduler.after(settings.probeTimeout().multipliedBy(STEP_IN_TIMEOUTS), this::step);
    }
  }

  /**
   * Looks the next places up again, since a neighbour may have died or left. If that fails, this
   * node is cut off or has withdrawn, and has no clients to spare: it takes all the rest.
   */
  private void step() {
    List<Position> rest = order.subList(vnodes.size(), order.size());
    int most = Math.min(vnodes.size(), (order.size() + PARTS - 1) / PARTS);
    List<Position> next = rest.subList(0, Math.min(most, rest.size()));
    AllOf.run(next, this::lookUp, () -> grow(next), () -> grow(rest));
  }

  private void lookUp(Position position, Runnable found, Runnable failed) {
    IterativeLookup.fromOutside(
        rpc,
        position.point(),
        rpc.self(),
        result -> {
          if (result instanceof LookupResult.Found place) {
            places.put(position, place);
            found.run();
          } else {
            failed.run();
          }
        });
  }

  private void grow(List<Position> positions) {
    take(positions);
    onGrowth.run();
  }

  private double share(Position position) {
    return new Arc(placeOf(position).lastHop().point(), position.point()).share();
  }

  private LookupResult.Found placeOf(Position position) {
    return requireNonNull(places.get(position));
  }
}

package chord.core.ring;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.RingMessage.Owner;
import chord.core.ring.RingMessage.Step;
import chord.core.rpc.Rpc;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps the routing table right, one position's pass at a time, and runs its errands. */
final class Refresh implements Scout {
  private final Rpc rpc;
  private final Scheduler scheduler;
  private final RoutingTable routing;
  private final Lookups lookups;
  private final Timetable timetable;
  private final BitSet passing = new BitSet();
  private boolean stopped;

  Refresh(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      int positions,
      RoutingTable routing,
      Lookups lookups) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.routing = routing;
    this.lookups = lookups;
    this.timetable =
        new Timetable(
            scheduler,
            positions,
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

  @Override
  public void find(Point point, @Nullable Position likely, Consumer<@Nullable Position> done) {
    lookups.iterate(
        lookups.firstStep(point, likely == null ? Course.OPEN : Course.OWNER),
        likely == null ? rpc.self() : likely.peer(),
        result -> {
          if (stopped) {
            return;
          }
          if (result instanceof Lookup.Found found) {
            done.accept(found.owner().position());
          } else if (likely != null) {
            find(point, null, done);
          } else {
            done.accept(null);
          }
        });
  }

  @Override
  public void visit(Position position, Consumer<@Nullable Visit> done) {
    long sent = scheduler.nanoTime();
    rpc.call(
        position.peer(),
        new Step(position.point(), List.of(), Course.OWNER),
        reply -> {
          if (!stopped) {
            done.accept(
                reply instanceof Owner it && it.owner().position().point().equals(position.point())
                    ? new Visit(it.owner(), scheduler.nanoTime() - sent)
                    : null);
          }
        });
  }

  private void startPass(int local) {
    if (!passing.get(local)) {
      passing.set(local);
      routing.refresh(local, this, () -> passing.clear(local));
    }
  }
}

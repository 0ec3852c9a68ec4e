package chord.sim.routing;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.state.LookupResult;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.Traffic;
import chord.sim.world.Host;
import chord.sim.world.World;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** The node's own Chord, as one overlay among the others. */
public final class ChordOverlay implements Overlay {
  private final RoutingRing ring;

  /** The targets of the lookups under way, which tell their messages from those of upkeep. */
  private final Set<Point> sought = new HashSet<>();

  public ChordOverlay(RoutingRing ring) {
    this.ring = ring;
  }

  @Override
  public World world() {
    return ring.world();
  }

  @Override
  public int size() {
    return ring.members().size();
  }

  @Override
  public void growTo(int size, Runnable onJoin) {
    ring.growTo(size, onJoin);
  }

  @Override
  public void assumeConverged(int size, Runnable onNode) {
    ring.assumeConverged(size, onNode);
  }

  @Override
  public void resume() {
    ring.members().forEach(node -> node.ring().resume());
  }

  @Override
  public void join() {
    ring.join(() -> {});
  }

  @Override
  public void crash() {
    ring.crash(ring.randomMember(), Host.Crash.MACHINE);
  }

  @Override
  public void freezeAndFail(int count) {
    ring.freezeAndFail(count);
  }

  @Override
  public BooleanSupplier lookUp(
      Target target, LookupResult.Mode mode, RandomGenerator keys, Consumer<Outcome> done) {
    RoutingNode origin = ring.randomMember();
    Point point =
        target == Target.RANDOM_KEY
            ? Point.random(keys)
            : Position.of(ring.randomMember().peer(), 0).point();
    sought.add(point);
    origin
        .ring()
        .findSuccessor(
            point,
            mode,
            result -> {
              sought.remove(point);
              done.accept(judge(origin.peer(), point, result));
            });
    return origin.host()::isAlive;
  }

  private Outcome judge(Peer origin, Point point, LookupResult result) {
    if (!(result instanceof LookupResult.Found found)) {
      return new Unanswered(result.timeouts());
    }
    Position owner = found.owner().position();
    boolean isLocal = origin.is(owner.peer());
    return new Answered(
        owner.equals(ring.truth().owner(point)),
        found.hops(),
        found.timeouts(),
        isLocal,
        isLocal ? 0 : world().network().roundTrip(origin.address(), owner.peer().address()));
  }

  @Override
  public double meanEntries() {
    return ring.meanEntries();
  }

  @Override
  public Traffic meter() {
    Traffic traffic = new Traffic();
    world().network().addObserver(new ChordMeter(traffic, sought::contains));
    return traffic;
  }
}

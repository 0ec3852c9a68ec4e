package chord.core.ring.lookup;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.state.LookupPhase;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage.Absent;
import chord.core.ring.state.RingMessage.LookupStep;
import chord.core.ring.state.RingMessage.Next;
import chord.core.ring.state.RingMessage.Owner;
import chord.core.ring.state.RingMessage.Route;
import chord.core.ring.state.RingMessage.Routed;
import chord.core.ring.state.RingMessage.StepResult;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The recursive findSuccessor: each node hands the lookup to the next, and the last answers the
 * origin. This class is both the origin and a hop on the way.
 */
final class RecursiveLookups {
  private record Waiting(Consumer<LookupResult> done, Scheduler.Timer timer) {}

  /** The origin cannot see timeouts along the way, so it allows for many. */
  private static final int PATIENCE_IN_TIMEOUTS = 64;

  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Router router;
  private final Duration patience;
  private final Consumer<NodeId> onAbsent;
  private final Map<Long, Waiting> waiting = new HashMap<>();
  private long lastLookup;

  RecursiveLookups(
      Rpc rpc, Scheduler scheduler, Settings settings, Router router, Consumer<NodeId> onAbsent) {
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.router = router;
    this.patience = settings.probeTimeout().multipliedBy(PATIENCE_IN_TIMEOUTS);
    this.onAbsent = onAbsent;
    this.lastLookup = rpc.self().firstSerialNumber();
  }

  void start(LookupStep first, Consumer<LookupResult> done) {
    long id = ++lastLookup;
    Routed failure = new Routed(id, new LookupResult.Failed(0));
    waiting.put(id, new Waiting(done, scheduler.after(patience, () -> finish(failure))));
    pass(new Route(rpc.self(), id, first, List.of(), IterativeLookup.MAX_STEPS));
  }

  void finish(Routed routed) {
    Waiting lookup = waiting.remove(routed.lookup());
    if (lookup != null) {
      lookup.timer().cancel();
      lookup.done().accept(routed.result());
    }
  }

  void pass(Route route) {
    StepResult decision = router.route(route.step());
    if (decision instanceof Next next && route.stepsLeft() > 0) {
      forward(route, next);
      return;
    }
    int timeouts =
        (int) route.step().avoid().stream().filter(n -> !n.equals(route.origin().id())).count();
    LookupResult result =
        decision instanceof Owner owner
            ? new LookupResult.Found(owner.owner(), route.path(), timeouts)
            : new LookupResult.Failed(timeouts);
    rpc.tell(route.origin(), new Routed(route.lookup(), result));
  }

  private void forward(Route route, Next next) {
    LookupStep step = route.step();
    List<Position> path = new ArrayList<>(route.path());
    if (step.phase() != LookupPhase.OWNER) {
      path.add(next.at());
    }
    LookupStep onward = new LookupStep(step.target(), step.avoid(), next.phase());
    rpc.call(
        next.next(),
        advance(route, onward, List.copyOf(path)),
        ack -> {},
        failure -> {
          if (failure instanceof Absent) {
            onAbsent.accept(next.next().id());
          }
          LookupStep again = failure == Failure.LATE ? step : step.avoiding(next.next().id());
          pass(advance(route, again, route.path()));
        });
  }

  private static Route advance(Route route, LookupStep step, List<Position> path) {
    return new Route(route.origin(), route.lookup(), step, path, route.stepsLeft() - 1);
  }
}

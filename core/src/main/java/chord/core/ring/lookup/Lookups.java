package chord.core.ring.lookup;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.state.LookupPhase;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage.LookupStep;
import chord.core.ring.state.RingMessage.Route;
import chord.core.ring.state.RingMessage.Routed;
import chord.core.ring.state.RingMessage.StepResult;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.function.Consumer;

/**
 * Runs the lookups that start at this node or pass through it. The routing table is told of each
 * position that they meet.
 */
public final class Lookups {
  private final Rpc rpc;
  private final Router router;
  private final Consumer<NodeId> onAbsent;
  private final RecursiveLookups recursive;
  private boolean learning = true;

  public Lookups(
      Rpc rpc, Scheduler scheduler, Settings settings, Router router, Consumer<NodeId> onAbsent) {
    this.rpc = rpc;
    this.router = router;
    this.onAbsent = onAbsent;
    this.recursive = new RecursiveLookups(rpc, scheduler, settings, router, onAbsent);
  }

  public void setLearning(boolean learning) {
    this.learning = learning;
  }

  /**
   * The paper's find_successor: finds the position that owns the target. Unlike the paper's, it
   * routes around dead nodes, and ends by asking the owner itself, so the result is a live node
   * that claims the point.
   */
  public void findSuccessor(Point target, LookupResult.Mode mode, Consumer<LookupResult> done) {
    LookupStep step =
        firstStep(target, router.vnodes().owns(target) ? LookupPhase.OWNER : LookupPhase.OPEN);
    switch (mode) {
      case RECURSIVE -> recursive.start(step, learningFirst(done));
      case ITERATIVE -> iterate(step, rpc.self(), done);
    }
  }

  /** A relay's lookups avoid it, since others may still list it from when it had positions. */
  public LookupStep firstStep(Point target, LookupPhase phase) {
    return new LookupStep(
        target, router.vnodes().isRelay() ? List.of(rpc.self().id()) : List.of(), phase);
  }

  public void iterate(LookupStep step, Peer first, Consumer<LookupResult> done) {
    new IterativeLookup(rpc, step, onAbsent, learningFirst(done)).startAt(first);
  }

  /** Asks a likely owner, and then its predecessors in turn. Fails after so many of them. */
  public void walkBack(Point target, Peer likely, int mostSteps, Consumer<LookupResult> done) {
    new IterativeLookup(rpc, firstStep(target, LookupPhase.OWNER), onAbsent, learningFirst(done))
        .startAt(likely, 1 + mostSteps);
  }

  public StepResult answer(LookupStep step) {
    return router.route(step);
  }

  /** Takes a recursive lookup one hop further. */
  public void pass(Route route) {
    // A relay avoids itself, and the position that it routes from is not on the ring.
    route.path().stream()
        .filter(hop -> !route.step().avoid().contains(hop.node()))
        .forEach(this::learn);
    recursive.pass(route);
  }

  public void finish(Routed routed) {
    recursive.finish(routed);
  }

  private Consumer<LookupResult> learningFirst(Consumer<LookupResult> done) {
    if (!router.routing().learns()) {
      return done;
    }
    return result -> {
      if (result instanceof LookupResult.Found found) {
        found.path().forEach(this::learn);
        learn(found.owner().predecessor());
        learn(found.owner().position());
        found.owner().successors().forEach(this::learn);
      }
      done.accept(result);
    };
  }

  private void learn(Position position) {
    if (learning && !rpc.failureDetector().isSilent(position.peer())) {
      router.routing().learn(position);
    }
  }
}

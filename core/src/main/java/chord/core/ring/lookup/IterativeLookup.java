package chord.core.ring.lookup;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Message;
import chord.core.ring.state.LookupPhase;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage.Absent;
import chord.core.ring.state.RingMessage.LookupStep;
import chord.core.ring.state.RingMessage.Next;
import chord.core.ring.state.RingMessage.Owner;
import chord.core.ring.state.RingMessage.StepResult;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The iterative findSuccessor: the origin asks node after node for the next step, and backs up one
 * when a node does not answer.
 */
public final class IterativeLookup {
  /** A node to ask, and the answer that named it. */
  private record Hop(Peer peer, LookupPhase phase, @Nullable Position routedBy) {}

  static final int MAX_STEPS = 256;

  private final Rpc rpc;
  private final Consumer<NodeId> onAbsent;
  private final Consumer<LookupResult> done;
  private final Deque<Hop> trail = new ArrayDeque<>(4);
  private LookupStep step;
  private int stepsLeft;
  private int timeouts;

  public IterativeLookup(
      Rpc rpc, LookupStep first, Consumer<NodeId> onAbsent, Consumer<LookupResult> done) {
    this.rpc = rpc;
    this.step = first;
    this.onAbsent = onAbsent;
    this.done = done;
  }

  /**
   * Finds the point's owner and predecessor as if this node were not on the ring, which may still
   * list it from before a restart.
   */
  public static void fromOutside(Rpc rpc, Point target, Peer member, Consumer<LookupResult> done) {
    LookupStep step = new LookupStep(target, List.of(rpc.self().id()), LookupPhase.CLOCKWISE);
    new IterativeLookup(rpc, step, absent -> {}, done).startAt(member);
  }

  public void startAt(Peer peer) {
    startAt(peer, MAX_STEPS);
  }

  void startAt(Peer peer, int mostSteps) {
    stepsLeft = mostSteps;
    trail.add(new Hop(peer, step.phase(), null));
    ask();
  }

  private void ask() {
    Hop hop = trail.peekLast();
    if (hop == null || --stepsLeft < 0) {
      done.accept(new LookupResult.Failed(timeouts));
      return;
    }
    step = new LookupStep(step.target(), step.avoid(), hop.phase());
    rpc.call(hop.peer(), step, result -> onResult(hop, result), failure -> onFailure(hop, failure));
  }

  private void onResult(Hop hop, StepResult result) {
    if (result instanceof Owner owner) {
      done.accept(new LookupResult.Found(owner.owner(), path(), timeouts));
      return;
    }
    if (result instanceof Next next) {
      trail.add(
          new Hop(next.next(), next.phase(), hop.phase() == LookupPhase.OWNER ? null : next.at()));
    } else {
      trail.clear();
    }
    ask();
  }

  private List<Position> path() {
    List<Position> path = new ArrayList<>();
    for (Hop hop : trail) {
      if (hop.routedBy() != null) {
        path.add(hop.routedBy());
      }
    }
    return List.copyOf(path);
  }

  private void onFailure(Hop hop, Message failure) {
    if (failure != Failure.LATE) {
      if (failure instanceof Absent) {
        onAbsent.accept(hop.peer().id());
      }
      timeouts++;
      step = step.avoiding(hop.peer().id());
      trail.removeLast();
    }
    ask();
  }
}

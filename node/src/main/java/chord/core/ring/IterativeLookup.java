package chord.core.ring;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Message;
import chord.core.ring.RingMessage.Absent;
import chord.core.ring.RingMessage.Next;
import chord.core.ring.RingMessage.Owner;
import chord.core.ring.RingMessage.Step;
import chord.core.ring.RingMessage.Stuck;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks node after node for the next step, and backs up one when a node does not answer. */
final class IterativeLookup {
  /** A node to ask, and the answer that named it. */
  private record Hop(Peer peer, Course course, @Nullable Position routedBy) {}

  static final int MAX_STEPS = 256;

  private final Rpc rpc;
  private final Consumer<NodeId> onAbsent;
  private final Consumer<Lookup> done;
  private final Deque<Hop> trail = new ArrayDeque<>();
  private Step step;
  private int steps;
  private int timeouts;

  IterativeLookup(Rpc rpc, Step first, Consumer<NodeId> onAbsent, Consumer<Lookup> done) {
    this.rpc = rpc;
    this.step = first;
    this.onAbsent = onAbsent;
    this.done = done;
  }

  /**
   * Finds the point's owner and predecessor as if this node were not on the ring, which may still
   * list it from before a restart.
   */
  static void fromOutside(Rpc rpc, Point target, Peer guide, Consumer<Lookup> done) {
    Step step = new Step(target, List.of(rpc.self().id()), Course.CLOCKWISE);
    new IterativeLookup(rpc, step, absent -> {}, done).startAt(guide);
  }

  void startAt(Peer peer) {
    trail.add(new Hop(peer, step.course(), null));
    ask();
  }

  private void ask() {
    Hop hop = trail.peekLast();
    if (hop == null || ++steps > MAX_STEPS) {
      done.accept(new Lookup.Failed(timeouts));
      return;
    }
    step = new Step(step.target(), step.avoid(), hop.course());
    rpc.call(hop.peer(), step, reply -> onReply(hop, reply));
  }

  private void onReply(Hop hop, Message reply) {
    if (reply instanceof Owner owner) {
      List<Position> path = trail.stream().map(Hop::routedBy).filter(Objects::nonNull).toList();
      done.accept(new Lookup.Found(owner.owner(), path, timeouts));
      return;
    }
    if (reply instanceof Next next) {
      trail.add(
          new Hop(next.next(), next.course(), hop.course() == Course.OWNER ? null : next.at()));
    } else if (reply instanceof Stuck) {
      trail.clear();
    } else if (reply != Failure.LATE) {
      if (reply instanceof Absent) {
        onAbsent.accept(hop.peer().id());
      }
      timeouts++;
      step = step.avoiding(hop.peer().id());
      trail.removeLast();
    }
    ask();
  }
}

package chord.core.ring.state;

import chord.core.id.Arc;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Message;
import chord.core.port.OneWay;
import chord.core.port.Request;
import chord.core.rpc.RpcMessage.Ack;
import java.util.List;
import java.util.stream.Stream;

/** Chord's messages. A node that is not on the ring answers any request with {@link Absent}. */
public sealed interface RingMessage extends Message {
  @Override
  default boolean isUrgent() {
    return true;
  }

  @Override
  default boolean isInPassing() {
    return this instanceof LookupStep
        || this instanceof Route
        || this instanceof Routed
        || this instanceof AskArcs
        || this instanceof Check
        || this instanceof Suggest;
  }

  /** Chord's stabilize and notify in one, for the sender's positions that the receiver succeeds. */
  record Stabilize(List<Position> askers) implements RingMessage, Request<Stabilized> {}

  /** For each asker, the first position of the answering node that follows it. */
  record Stabilized(List<Neighbours> successors) implements RingMessage {}

  /**
   * Asks whether the receiver's position with this index is on the ring, as in checkPredecessor. A
   * relay answers with a {@link Referral}.
   */
  record Check(int index) implements RingMessage, Request<Ack> {}

  /** A joiner asks for the fingers of the receiver's position at this point, to start from. */
  record AskFingers(Point point) implements RingMessage, Request<Fingers> {}

  /** The distinct fingers of one position, nearest first. */
  record Fingers(List<Position> fingers) implements RingMessage {}

  /** Asks for all of the receiver's positions, to set fingers by in a small ring. */
  record AskPositions() implements RingMessage, Request<Positions> {}

  /** All the positions of the answering node. */
  record Positions(List<Position> positions) implements RingMessage {}

  /** A relay names a member, through which the asker can join. */
  record Referral(Peer member) implements RingMessage {}

  /** A relay registers at the member from which it copies its neighbours. */
  record Attach() implements RingMessage, OneWay {}

  /**
   * Asks for the join lock, or renews it. Refused by {@link JoinLockHeld}, or by {@link Absent} if
   * the receiver does not own point zero.
   */
  record AcquireJoinLock() implements RingMessage, Request<Ack>, OneWay {}

  /** Another joiner holds the join lock. */
  record JoinLockHeld(NodeId holder) implements RingMessage {}

  /** The sender has taken its positions, or given up. */
  record ReleaseJoinLock() implements RingMessage, OneWay {}

  /** A joiner asks how much of the ring the receiver owns, to choose its own positions. */
  record AskArcs() implements RingMessage, Request<OwnedArcs> {}

  /**
   * All the arcs that the answering node owns.
   *
   * @param nearby some other nodes of its zone or on its machine
   * @param busy whether it has a steady load from clients
   */
  record OwnedArcs(List<Arc> arcs, List<Peer> nearby, boolean busy) implements RingMessage {}

  /** The node is joining or has withdrawn, or has no such position. */
  record Absent() implements RingMessage {}

  /** The neighbours of this position have changed, so its predecessor should stabilize now. */
  record Nudge(Position changed) implements RingMessage, OneWay {}

  /** This position of the sender's may be the true successor of one of the receiver's. */
  record Suggest(Position candidate) implements RingMessage, OneWay {}

  /** The sender is withdrawing all its positions. */
  record Goodbye() implements RingMessage, OneWay {}

  /**
   * Asks for one step of findSuccessor.
   *
   * @param avoid nodes to route around
   */
  record LookupStep(Point target, List<NodeId> avoid, LookupPhase phase)
      implements RingMessage, Request<StepResult> {
    public LookupStep avoiding(NodeId node) {
      return new LookupStep(target, Stream.concat(avoid.stream(), Stream.of(node)).toList(), phase);
    }
  }

  /** Where a lookup goes from the answering node. */
  sealed interface StepResult extends RingMessage {}

  /** Position {@code at} says to ask {@code next}. */
  record Next(Position at, Peer next, LookupPhase phase) implements StepResult {}

  /** The answering node owns the target. */
  record Owner(Neighbours owner) implements StepResult {}

  /** The answering node knows no way on. */
  record Stuck() implements StepResult {}

  /** Hands a recursive lookup on. Acked at once, so that the sender can route around silence. */
  record Route(Peer origin, long lookup, LookupStep step, List<Position> path, int stepsLeft)
      implements RingMessage, Request<Ack> {}

  /** Ends a recursive lookup, at its origin. */
  record Routed(long lookup, LookupResult result) implements RingMessage, OneWay {}
}

package chord.core.ring.maintenance;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.routing.RingProbe;
import chord.core.ring.state.RingMessage.AskPositions;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All the positions of a ring with few nodes, as those have just reported them. It names a point's
 * owner with no message, so one call to each node does for a lookup of each finger.
 */
final class SmallRing implements RingProbe {
  private final NavigableMap<Point, Position> positions = new TreeMap<>();
  private final RingProbe network;
  private int waiting;
  private boolean complete = true;

  private SmallRing(RingProbe network, int nodes) {
    this.network = network;
    this.waiting = nodes;
  }

  /** Hands over a probe that knows these nodes' positions, or {@code network} if any is missing. */
  static void survey(Rpc rpc, List<Peer> nodes, RingProbe network, Consumer<RingProbe> then) {
    SmallRing ring = new SmallRing(network, nodes.size());
    for (Peer node : nodes) {
      rpc.call(
          node,
          new AskPositions(),
          answer -> ring.onAnswer(answer.positions(), then),
          failure -> ring.onAnswer(List.of(), then));
    }
  }

  private void onAnswer(List<Position> ofOneNode, Consumer<RingProbe> then) {
    ofOneNode.forEach(position -> positions.put(position.point(), position));
    complete &= !ofOneNode.isEmpty();
    if (--waiting == 0) {
      then.accept(complete ? this : network);
    }
  }

  @Override
  public void findSuccessor(
      Point point, @Nullable Position likely, Consumer<Optional<Position>> done) {
    done.accept(Optional.of(point.successorIn(positions)));
  }

  @Override
  public void visit(Position position, Consumer<Visit> done, Runnable ifGone) {
    network.visit(position, done, ifGone);
  }
}

package chord.core.ring.maintenance;

import static java.util.Objects.requireNonNullElse;

import chord.core.Settings;
import chord.core.id.Arc;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.placement.Spread;
import chord.core.ring.lookup.IterativeLookup;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.Neighbours;
import chord.core.ring.state.RingMessage.AskArcs;
import chord.core.rpc.Rpc;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Finds the owners of a joiner's candidate positions, asks them how much of the ring they own, and
 * has a {@link PositionBalancer} pick. In a small ring it asks every node, and looks nothing up.
 *
 * <p>It evens out the arcs that nodes own and, where it can tell, the copies that they hold. For
 * that it also asks every node of the joiner's zone, each of which names more of them. Where the
 * ring has no other zone, copies are spread by machine alone, and the machine stands in for the
 * zone.
 */
final class PositionChoice {
  /**
   * The kept indices, and as many more as make the count.
   *
   * @param informed whether the owners of nearly all candidates were found, and answered
   * @param ringIsBusy whether any of them is busy with clients
   */
  record Result(List<Integer> indices, boolean informed, boolean ringIsBusy) {}

  private static final int CANDIDATES_PER_POSITION = 8;

  /** A zone with more nodes is not surveyed to its end, and then only ownership is evened out. */
  private static final int LARGEST_ZONE = 1024;

  /** Scales the shares of a zone's copies. Squared, they count four times as much as the arcs. */
  private static final double COPIES_OVER_ARCS = 2;

  private final Rpc rpc;
  private final Peer member;
  private final List<Integer> kept;
  private final int count;
  private final List<Position> candidates;
  private final Consumer<Result> done;
  private final Map<NodeId, Peer> asked = new LinkedHashMap<>();
  private final Map<NodeId, List<Arc>> arcs = new LinkedHashMap<>();
  private final Map<NodeId, Peer> nearby = new LinkedHashMap<>();
  private int waiting;
  private boolean lookedUp;
  private boolean ringIsBusy;

  PositionChoice(Rpc rpc, Peer member, List<Integer> kept, int count, Consumer<Result> done) {
    this.rpc = rpc;
    this.member = member;
    this.kept = kept;
    this.count = count;
    this.candidates =
        PositionIndices.fill(
                kept, Math.min(Settings.MAX_POSITIONS, CANDIDATES_PER_POSITION * count))
            .stream()
            .map(index -> Position.of(rpc.self(), index))
            .toList();
    this.done = done;
  }

  /** What any position has lately reported, {@code seen}, tells whether the ring is small. */
  void start(Neighbours seen, int successorLimit) {
    waiting++;
    if (seen.successors().size() < successorLimit) {
      Stream.concat(Stream.of(seen.position()), seen.successors().stream())
          .map(Position::peer)
          .filter(node -> !node.is(rpc.self()))
          .forEach(this::onOwner);
    } else {
      lookUp();
    }
    countDown();
  }

  private void lookUp() {
    lookedUp = true;
    for (Position candidate : candidates) {
      waiting++;
      IterativeLookup.fromOutside(rpc, candidate.point(), member, this::onPlace);
    }
  }

  private void onOwner(Peer node) {
    askArcs(node);
    meet(node);
  }

  private void onPlace(LookupResult result) {
    if (result instanceof LookupResult.Found found) {
      onOwner(found.owner().position().peer());
      found.owner().successors().forEach(successor -> meet(successor.peer()));
    }
    countDown();
  }

  private void meet(Peer node) {
    if (rpc.self().failsWith(node) && !rpc.self().is(node) && nearby.size() <= LARGEST_ZONE) {
      nearby.put(node.id(), node);
      askArcs(node);
    }
  }

  private void askArcs(Peer node) {
    if (asked.putIfAbsent(node.id(), node) != null) {
      return;
    }
    waiting++;
    rpc.call(
        node,
        new AskArcs(),
        owned -> {
          if (owned.arcs().size() <= Settings.MAX_POSITIONS) {
            arcs.put(node.id(), owned.arcs());
          }
          ringIsBusy |= owned.busy();
          owned.nearby().forEach(this::meet);
          countDown();
        },
        failure -> countDown());
  }

  private void countDown() {
    if (--waiting == 0) {
      PositionBalancer balance = new PositionBalancer(sharesToEvenOut());
      candidates.forEach(balance::addCandidate);
      boolean informed = balance.candidates() >= 0.9 * candidates.size();
      if (informed || lookedUp) {
        List<Integer> indices = PositionIndices.fill(balance.choose(kept, count), count);
        done.accept(new Result(indices, informed, ringIsBusy));
      } else {
        lookUp(); // The ring only seemed small, since its successor lists are short.
      }
    }
  }

  private List<Shares> sharesToEvenOut() {
    Shares owned = new Shares(arcs.values(), 1, 1);
    int copies = rpc.replicas().get();
    List<Peer> nodes = Stream.concat(asked.values().stream(), Stream.of(rpc.self())).toList();
    if (arcs.size() >= copies && isWholeRingKnown() && Spread.followsRingOrder(nodes)) {
      return List.of(owned, new Shares(arcs.values(), copies, 1.0 / copies));
    }
    List<List<Arc>> ofZone = zone().stream().filter(arcs::containsKey).map(arcs::get).toList();
    double ownedByZone = shareOf(ofZone);
    return ownedByZone == 0
        ? List.of(owned)
        : List.of(owned, new Shares(asRing(ofZone), 1, COPIES_OVER_ARCS * ownedByZone));
  }

  private boolean isWholeRingKnown() {
    return Math.abs(shareOf(arcs.values()) - 1) < 1e-9;
  }

  private static double shareOf(Collection<List<Arc>> arcs) {
    return arcs.stream().flatMap(List::stream).mapToDouble(Arc::share).sum();
  }

  /**
   * The arcs that these nodes would own if they were alone. A zone's copy of a key is on its first
   * node from the key on, so for a zone's nodes that says which copies they hold.
   */
  private static List<List<Arc>> asRing(List<List<Arc>> nodes) {
    NavigableSet<Point> ends = new TreeSet<>();
    nodes.forEach(own -> own.forEach(arc -> ends.add(arc.to())));
    UnaryOperator<Arc> widen =
        arc -> new Arc(requireNonNullElse(ends.lower(arc.to()), ends.last()), arc.to());
    return nodes.stream().map(own -> own.stream().map(widen).toList()).toList();
  }

  /** The nodes among which the joiner is to get an even share of the copies. */
  private List<NodeId> zone() {
    if (nearby.size() > LARGEST_ZONE) {
      return List.of();
    }
    Peer self = rpc.self();
    boolean byZone =
        self.location().hasZone()
            && !asked.values().stream().allMatch(node -> node.zone().equals(self.zone()));
    return nearby.values().stream()
        .filter(
            node ->
                byZone ? node.zone().equals(self.zone()) : node.machine().equals(self.machine()))
        .map(Peer::id)
        .toList();
  }
}

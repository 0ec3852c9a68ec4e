package chord.core.ring.routing;

import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.state.Distance;
import chord.core.ring.state.Neighbours;
import chord.core.ring.state.VirtualNodes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Proximity neighbour selection, which makes hops short in time. The positions just after a finger
 * would serve as well as the finger, so each finger and successor stands for a run of candidates,
 * and the one that answers soonest is used. Timing a candidate also tells its arc, so a target in
 * that arc is a single hop away.
 */
final class ProximityFingerTable implements RoutingTable {
  private record Candidate(Position position, Point arcStart, long nanos) {
    boolean owns(Point point) {
      return point.equals(position.point()) || point.isBetween(arcStart, position.point());
    }
  }

  private final RoutingTable fingers;
  private final VirtualNodes vnodes;
  private final int runLength;
  private final List<List<Candidate>> candidates;

  ProximityFingerTable(RoutingTable fingers, VirtualNodes vnodes, int runLength) {
    this.fingers = fingers;
    this.vnodes = vnodes;
    this.runLength = runLength;
    this.candidates = new ArrayList<>(Collections.nCopies(vnodes.size(), List.of()));
  }

  @Override
  public Position closestPrecedingNode(Point target, List<NodeId> avoid) {
    Position own = vnodes.get(vnodes.before(target)).position();
    return quickest(
        around(target, avoid, c -> c.position().point().isBetween(own.point(), target)),
        own,
        fingers.closestPrecedingNode(target, avoid),
        position -> Distance.clockwise(position, target));
  }

  @Override
  public @Nullable Position shortcut(Point target, List<NodeId> avoid) {
    List<Candidate> owners = around(target, avoid, c -> c.owns(target));
    if (!owners.isEmpty()) {
      return owners.get(0).position();
    }
    Position finger = fingers.shortcut(target, avoid);
    return finger == null
        ? null
        : quickest(
            around(target, avoid, c -> true),
            vnodes.nearest(target),
            finger,
            position -> Distance.eitherWay(position, target));
  }

  @Override
  public void fixFingers(int local, RingProbe probe, Runnable done) {
    fingers.fixFingers(local, probe, () -> new Pass(local, probe, done).nextRun());
  }

  @Override
  public void forget(NodeId node) {
    fingers.forget(node);
    candidates.replaceAll(
        list -> list.stream().filter(c -> !c.position().node().equals(node)).toList());
  }

  @Override
  public void renumber() {
    fingers.renumber();
    Collections.fill(candidates, List.of());
  }

  @Override
  public List<Position> entries(int local) {
    Stream<Position> timed = candidates.get(local).stream().map(Candidate::position);
    return Stream.concat(fingers.entries(local).stream(), timed).distinct().toList();
  }

  /** The candidates of the local positions on either side of the target. */
  private List<Candidate> around(Point target, List<NodeId> avoid, Predicate<Candidate> wanted) {
    int before = vnodes.before(target);
    int after = vnodes.atOrAfter(target);
    List<Candidate> around = new ArrayList<>();
    for (int local : before == after ? List.of(before) : List.of(before, after)) {
      for (Candidate candidate : candidates.get(local)) {
        if (wanted.test(candidate) && !avoid.contains(candidate.position().node())) {
          around.add(candidate);
        }
      }
    }
    return around;
  }

  /**
   * Of the run nearest to the target, the quickest that gets at least half as far as the finger.
   */
  private Position quickest(
      List<Candidate> among, Position own, Position finger, ToDoubleFunction<Position> left) {
    double most = (left.applyAsDouble(own) + left.applyAsDouble(finger)) / 2;
    record Hop(Candidate candidate, double left) {}
    List<Hop> hops = new ArrayList<>();
    for (Candidate candidate : among) {
      Hop hop = new Hop(candidate, left.applyAsDouble(candidate.position()));
      if (hop.left() < most) {
        hops.add(hop);
      }
    }
    if (hops.isEmpty()) {
      return finger;
    }
    hops.sort(Comparator.comparingDouble(Hop::left));
    List<Hop> run = hops.subList(0, Math.min(runLength, hops.size()));
    return Collections.min(run, Comparator.comparingLong(hop -> hop.candidate().nanos()))
        .candidate()
        .position();
  }

  /** Times all of one local position's candidates, one at a time and each once. */
  private final class Pass {
    private final int local;
    private final RingProbe probe;
    private final Runnable done;
    private final Deque<Position> starts = new ArrayDeque<>();
    private final Map<Point, RingProbe.Visit> visited = new LinkedHashMap<>();

    Pass(int local, RingProbe probe, Runnable done) {
      this.local = local;
      this.probe = probe;
      this.done = done;
      starts.addAll(vnodes.get(local).successors());
      starts.addAll(fingers.entries(local));
    }

    void nextRun() {
      Position start = starts.poll();
      if (start == null) {
        finish();
      } else {
        timeRun(start, runLength);
      }
    }

    private void timeRun(Position at, int left) {
      for (; left > 0 && visited.containsKey(at.point()); left--) {
        at = visited.get(at.point()).around().successors().get(0);
      }
      if (left == 0 || !isInReach(at)) {
        nextRun();
        return;
      }
      Position asked = at;
      int rest = left;
      probe.visit(
          asked,
          visit -> {
            visited.put(asked.point(), visit);
            timeRun(asked, rest);
          },
          this::nextRun);
    }

    /** Past the next local position on either side, a lookup would start from that one instead. */
    private boolean isInReach(Position other) {
      return !other.node().equals(vnodes.get(local).position().node())
          && (vnodes.before(other.point()) == local || vnodes.atOrAfter(other.point()) == local);
    }

    private void finish() {
      Map<Position, Long> earlier = new LinkedHashMap<>();
      candidates.get(local).forEach(old -> earlier.put(old.position(), old.nanos()));
      List<Candidate> timed = new ArrayList<>();
      for (RingProbe.Visit visit : visited.values()) {
        Neighbours around = visit.around();
        long before = earlier.getOrDefault(around.position(), visit.nanos());
        // Queues and handshakes only ever add time, so a slow sample is believed slowly.
        long nanos = Math.min(visit.nanos(), before + (visit.nanos() - before) / 4);
        timed.add(new Candidate(around.position(), around.predecessor().point(), nanos));
      }
      candidates.set(local, List.copyOf(timed));
      done.run();
    }
  }
}

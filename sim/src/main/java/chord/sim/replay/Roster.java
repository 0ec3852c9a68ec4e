package chord.sim.replay;

import static java.util.Objects.requireNonNull;

import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.ring.state.LookupPhase;
import chord.sim.replay.Recording.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Numbers the nodes and positions of a recording as they first appear. */
final class Roster {
  private final Map<String, Integer> nodes = new LinkedHashMap<>();
  private final Map<Point, Integer> positions = new HashMap<>();
  private final Map<String, List<Position>> byNode = new HashMap<>();
  private final List<Place> places = new ArrayList<>();

  int node(String address) {
    nodes.putIfAbsent(address, nodes.size());
    return requireNonNull(nodes.get(address));
  }

  int position(Position position) {
    Integer known = positions.get(position.point());
    if (known != null) {
      return known;
    }
    String address = position.peer().address();
    positions.put(position.point(), places.size());
    places.add(new Place(node(address), position.point().fraction()));
    byNode.computeIfAbsent(address, first -> new ArrayList<>()).add(position);
    return places.size() - 1;
  }

  /**
   * The position from which a node takes a lookup on in this phase, since a message names only the
   * node. Empty if the node has not been seen on the ring yet.
   */
  Optional<Integer> positionFor(String address, Point target, LookupPhase phase) {
    return byNode.getOrDefault(address, List.of()).stream()
        .min(Comparator.comparingDouble(own -> distance(own.point(), target, phase)))
        .map(this::position);
  }

  List<String> names() {
    return List.copyOf(nodes.keySet());
  }

  List<Place> places() {
    return List.copyOf(places);
  }

  private static double distance(Point own, Point target, LookupPhase phase) {
    double ahead = target.minus(own).fraction();
    return switch (phase) {
      case OPEN, CLOCKWISE -> ahead;
      case NEARER -> Math.min(ahead, 1 - ahead);
      case OWNER -> 1 - ahead;
    };
  }
}

package chord.sim.overlay.tapestry;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Route;
import chord.sim.overlay.Traffic.Purpose;
import chord.sim.overlay.tapestry.TapestryNode.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A node's join. It copies the table of its surrogate, the root of its id, and has that tell all
 * nodes with the prefix that the two share, since just those have a hole for it. A {@link
 * NeighbourSearch} then makes its own table a near one.
 */
final class Insertion {
  /** A multicast is lost if a node dies while it waits for others. It is repeated after this. */
  static final Duration PATIENCE = Duration.ofSeconds(10);

  private final TapestryNode node;
  private final Supplier<TapestryNode> members;
  private final Runnable joined;

  Insertion(TapestryNode node, Supplier<TapestryNode> members, Runnable joined) {
    this.node = node;
    this.members = members;
    this.joined = joined;
  }

  void start() {
    if (node.stage != Stage.ANNOUNCING) {
      return;
    }
    Route.follow(
        node,
        members.get(),
        node.id,
        Mode.RECURSIVE,
        Purpose.UPKEEP,
        route -> {
          // After a lost multicast the route may end at the newcomer itself.
          List<TapestryNode> path = route.path().stream().filter(hop -> !hop.equals(node)).toList();
          if (route.result().owner() == null) {
            start();
          } else {
            copyTable(path.get(path.size() - 1));
          }
        });
  }

  /** A surrogate that is not yet a core node may have holes. It sends nothing, and we wait. */
  private void copyTable(TapestryNode surrogate) {
    node.ask(
        surrogate,
        Purpose.UPKEEP,
        0,
        () -> surrogate.stage == Stage.ANNOUNCING ? List.of() : withTable(surrogate),
        table -> {
          if (table.isEmpty()) {
            node.endpoint.after(Endpoint.TIMEOUT, this::start);
          } else {
            table.forEach(peer -> node.table.offer(peer, node.distanceTo(peer)));
            announce(surrogate);
          }
        },
        this::start);
  }

  private static List<TapestryNode> withTable(TapestryNode surrogate) {
    List<TapestryNode> nodes = new ArrayList<>(surrogate.table.entries());
    nodes.add(surrogate);
    return nodes;
  }

  private void announce(TapestryNode surrogate) {
    int shared = node.table.levelOf(surrogate.id);
    node.endpoint.after(PATIENCE, this::start);
    node.multicast.request(surrogate, node, shared, found -> onAnnounced(found, shared), () -> {});
  }

  private void onAnnounced(List<TapestryNode> found, int shared) {
    if (node.stage == Stage.ANNOUNCING) {
      NeighbourSearch search = new NeighbourSearch(node, found);
      node.stage = Stage.CORE;
      joined.run();
      // Newcomers that the multicast missed hear of this one now.
      node.heartbeats.send(found.stream().filter(peer -> !peer.equals(node)).toList());
      search.searchFrom(shared - 1);
    }
  }
}

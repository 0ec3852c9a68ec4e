package chord.sim.overlay.tapestry;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Route;
import chord.sim.overlay.Traffic.Purpose;
import chord.sim.overlay.prefix.InParallel;
import chord.sim.overlay.prefix.Nearest;
import chord.sim.overlay.tapestry.TapestryNode.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * A node's join. It copies the table of its surrogate, the root of its id, and has that tell all
 * nodes with the prefix that the two share, since just those have a hole for it. Then it searches
 * for its nearest neighbours, level by level towards level 0.
 */
final class Insertion {
  /** A multicast is lost if a node dies while it waits for others. It is repeated after this. */
  static final Duration PATIENCE = Duration.ofSeconds(10);

  /** How many of the nearest nodes at one level are asked about the next: the paper's k. */
  private static final int LIST_SIZE = 16;

  private final TapestryNode node;
  private final Supplier<TapestryNode> members;
  private final Runnable joined;
  private final Set<TapestryNode> measured = new HashSet<>();
  private final Nearest<TapestryNode> nearest = new Nearest<>(LIST_SIZE);

  Insertion(TapestryNode node, Supplier<TapestryNode> members, Runnable joined) {
    this.node = node;
    this.members = members;
    this.joined = joined;
    measured.add(node);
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
            table.forEach(this::offer);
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
      found.forEach(this::measure);
      node.stage = Stage.CORE;
      joined.run();
      // Newcomers that the multicast missed hear of this one now.
      node.heartbeats.send(found.stream().filter(peer -> !peer.equals(node)).toList());
      searchLevel(shared - 1);
    }
  }

  /** Asks the nearest nodes so far whom they point to at this level, and who points to them. */
  private void searchLevel(int level) {
    if (level < 0) {
      finish();
      return;
    }
    InParallel.forEach(
        nearest.nodes(),
        (peer, ended) ->
            node.askThen(
                peer,
                1,
                () -> {
                  List<TapestryNode> pointers = peer.table.level(level);
                  pointers.addAll(peer.heartbeats.backpointers(level));
                  peer.addIfCloser(node);
                  return pointers;
                },
                pointers -> pointers.forEach(this::measure),
                ended),
        () -> searchLevel(level - 1));
  }

  /** Leaves backpointers at its neighbours, and lets the nearest nodes see if it suits them. */
  private void finish() {
    List<TapestryNode> neighbours = node.table.entries();
    node.heartbeats.send(neighbours);
    for (TapestryNode peer : nearest.nodes()) {
      if (!neighbours.contains(peer)) {
        node.tell(peer, 0, () -> peer.addIfCloser(node));
      }
    }
    node.stage = Stage.INSERTED;
  }

  /** Its neighbours are told only at the end, when the table has stopped changing. */
  private long offer(TapestryNode peer) {
    long distance = node.distanceTo(peer);
    if (!node.endpoint.isFrozen()) {
      node.table.offer(peer, distance);
    }
    return distance;
  }

  private void measure(TapestryNode peer) {
    if (measured.add(peer)) {
      nearest.offer(peer, offer(peer));
    }
  }
}

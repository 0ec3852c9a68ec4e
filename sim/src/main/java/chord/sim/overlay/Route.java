package chord.sim.overlay;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.OverlayNode.Result;
import chord.sim.overlay.Traffic.Purpose;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One lookup on its way from node to node. Each names the next hop, and names another if that one
 * is dead. There is no backtracking: the route fails at a node that knows no way on.
 */
public final class Route<N extends OverlayNode<N>> {
  /** Far more than the longest honest route, which is across a large CAN. */
  private static final int MOST_STEPS = 4096;

  /** A step names the key and the origin, and then the dead nodes to avoid. */
  private static final int IDS = 2;

  /**
   * A recursive lookup is lost if a node dies while it holds it. It is given up after this long.
   */
  private static final Duration PATIENCE = Endpoint.TIMEOUT.multipliedBy(8);

  private final N origin;
  private final long key;
  private final Purpose purpose;
  private final Consumer<Route<N>> done;
  private final List<N> path = new ArrayList<>();
  private final List<N> dead = new ArrayList<>();
  private @Nullable N owner;
  private @Nullable N lastSilent;
  private int steps;
  private int detours;
  private boolean ended;

  private Route(N origin, long key, Purpose purpose, Consumer<Route<N>> done) {
    this.origin = origin;
    this.key = key;
    this.purpose = purpose;
    this.done = done;
  }

  /**
   * Routes to a key's owner, and always ends at the origin if that lives.
   *
   * @param first the origin itself, or for a newcomer the member through which it joins
   */
  public static <N extends OverlayNode<N>> void follow(
      N origin, N first, long key, Mode mode, Purpose purpose, Consumer<Route<N>> done) {
    Route<N> route = new Route<>(origin, key, purpose, done);
    switch (mode) {
      case ITERATIVE -> route.ask(first);
      case RECURSIVE -> {
        route.watch();
        route.forward(origin, first);
      }
    }
  }

  public long key() {
    return key;
  }

  /** The live nodes that it has reached, in order. The last is the one that it is at. */
  public List<N> path() {
    return Collections.unmodifiableList(path);
  }

  /** Whether this route has tried the node, and found it dead. */
  public boolean avoids(N node) {
    return dead.contains(node);
  }

  /** Notes a hop that brings it no nearer to its key, and returns how many it has made. */
  public int countDetour() {
    return ++detours;
  }

  public Result<N> result() {
    return new Result<>(owner, Math.max(0, path.size() - 2), dead.size());
  }

  /** Iterative: the origin asks the node for the next hop. */
  private void ask(N node) {
    origin.endpoint.call(
        node.endpoint,
        purpose,
        IDS + dead.size(),
        () -> {
          path.add(node);
          return Optional.ofNullable(nextHop(node));
        },
        next -> 1,
        next -> {
          if (next.isEmpty() || next.get().equals(node)) {
            end(next.orElse(null));
          } else {
            ask(next.get());
          }
        },
        () -> {
          avoid(node);
          if (path.isEmpty()) {
            end(null);
          } else {
            ask(path.remove(path.size() - 1));
          }
        });
  }

  /** Recursive: a node hands the lookup on, and the last answers the origin. */
  private void forward(N from, N to) {
    from.endpoint.sendAcked(
        to.endpoint,
        purpose,
        IDS + dead.size(),
        () -> {
          path.add(to);
          pass(to);
        },
        () -> {
          avoid(to);
          if (path.isEmpty()) {
            end(null);
          } else {
            pass(from);
          }
        });
  }

  private void pass(N node) {
    N next = nextHop(node);
    if (next == null || next.equals(node)) {
      node.endpoint.send(origin.endpoint, purpose, 1, () -> end(next));
    } else {
      forward(node, next);
    }
  }

  /** Gives up on a route that has stood still for long. */
  private void watch() {
    int before = steps;
    origin.endpoint.after(
        PATIENCE,
        () -> {
          if (steps == before) {
            end(null);
          } else if (!ended) {
            watch();
          }
        });
  }

  private void avoid(N node) {
    dead.add(node);
    lastSilent = node;
  }

  /** The node that is asked again is the one that had named the dead hop, so it is told. */
  private @Nullable N nextHop(N node) {
    if (lastSilent != null && !node.endpoint.isFrozen()) {
      node.onSilent(lastSilent);
    }
    lastSilent = null;
    return ++steps > MOST_STEPS ? null : node.nextHop(this);
  }

  private void end(@Nullable N answerer) {
    if (!ended) {
      ended = true;
      owner = answerer;
      done.accept(this);
    }
  }
}

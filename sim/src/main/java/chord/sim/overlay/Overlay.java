package chord.sim.overlay;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.world.World;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** A simulated network of nodes that route lookups to the owners of keys. It starts empty. */
public interface Overlay {
  /** What a lookup is for. */
  enum Target {
    RANDOM_KEY,
    /** A key that a random live node owns, as in studies of paths between nodes. */
    LIVE_NODE
  }

  /** How a lookup ended, as judged by the true owner of that moment. */
  sealed interface Outcome {
    /** How many dead nodes it tried. */
    int timeouts();
  }

  /**
   * A node has answered as the owner.
   *
   * @param hops the live nodes on the way, which are neither the origin nor the owner
   * @param isLocal whether the origin is itself that node
   * @param roundTripNanos of one message between the origin and that node, and its answer
   */
  record Answered(boolean isRight, int hops, int timeouts, boolean isLocal, long roundTripNanos)
      implements Outcome {}

  record Unanswered(int timeouts) implements Outcome {}

  World world();

  /** How many nodes have joined and are alive. */
  int size();

  /** Grows to this size by overlapping joins, and runs until the tables have settled. */
  void growTo(int size, Runnable onJoin);

  /** Fills an empty overlay with nodes whose tables are computed, and frozen. */
  void assumeConverged(int size, Runnable onNode);

  /** Starts the upkeep of computed tables. */
  void resume();

  /** Starts one node, which joins through a random member. */
  void join();

  /** Kills a random member without notice. */
  void crash();

  /** Freezes all tables, and then kills this many nodes without notice. */
  void freezeAndFail(int count);

  /**
   * Starts a lookup at a random member.
   *
   * @return whether that member is still alive. If it dies, the lookup never ends
   */
  BooleanSupplier lookUp(Target target, Mode mode, RandomGenerator keys, Consumer<Outcome> done);

  /** How many other nodes a node keeps in its tables, on average. */
  double meanEntries();

  /** Starts to count the bytes that nodes send from now on. */
  Traffic meter();
}

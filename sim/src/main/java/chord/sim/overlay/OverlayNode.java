package chord.sim.overlay;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.Traffic.Purpose;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node of a {@link Protocol}. A reference to another node stands for its id and address: all else
 * about it must be learnt by a message through the {@link Endpoint}.
 */
public abstract class OverlayNode<N extends OverlayNode<N>> {
  /**
   * How a lookup ended, at its origin.
   *
   * @param owner the node that answered as the owner, or null if none did
   * @param hops the live nodes on the way to it, which are neither the origin nor the owner
   * @param timeouts how many dead nodes were tried
   */
  public record Result<N>(@Nullable N owner, int hops, int timeouts) {}

  public final long id;
  public final Endpoint endpoint;

  protected OverlayNode(Endpoint endpoint) {
    this.id = endpoint.random().nextLong();
    this.endpoint = endpoint;
  }

  /** Becomes the first node of the overlay. */
  protected void found() {}

  /**
   * Joins by messages, and reports once that it has.
   *
   * @param members names a random member each time, since one may die before it answers
   */
  protected abstract void join(Supplier<N> members, Runnable joined);

  /** Sets the timers of its upkeep. Called once, when it has joined or its tables are resumed. */
  protected abstract void startUpkeep();

  /** Where a route goes from here: to this node if it is the owner, or null if it is stuck. */
  protected abstract @Nullable N nextHop(Route<N> route);

  /** A next hop of this node's has not answered. Never called while tables are frozen. */
  protected abstract void onSilent(N peer);

  /** How many other nodes it keeps in its tables. */
  protected abstract int entries();

  /** A key that this node owns. */
  protected long ownKey() {
    return id;
  }

  /** Finds a key's owner. Unless the protocol has its own way, that is by {@link #nextHop}. */
  protected void lookUp(long key, Mode mode, Consumer<Result<N>> done) {
    Route.follow(self(), self(), key, mode, Purpose.LOOKUP, route -> done.accept(route.result()));
  }

  @SuppressWarnings("unchecked") // N is the subclass itself.
  private N self() {
    return (N) this;
  }

  /** By id, so that a hash table of nodes has the same order in every run. */
  @Override
  public final int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public String toString() {
    return "%016x".formatted(id);
  }
}

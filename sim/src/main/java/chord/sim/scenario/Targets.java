package chord.sim.scenario;

import java.util.BitSet;

/** The nodes that an action is for. */
public sealed interface Targets {
  /** A number of nodes plus a share of those at hand. A file gives one or the other. */
  record Amount(int count, double share) implements Targets {
    static final Amount ALL = new Amount(0, 1);

    int of(int nodes) {
      return count + (int) Math.round(share * nodes);
    }
  }

  /** Nodes by their numbers: n0 is the first that was started. */
  record Named(BitSet numbers) implements Targets {}

  /** Whoever takes itself for the owner of a key at the time: k0 is the first key. */
  record OwnerOf(int key) implements Targets {}
}

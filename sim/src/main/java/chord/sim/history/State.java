package chord.sim.history;

import java.util.BitSet;

/**
 * The result of one ordering of the history so far: the register's value, and two sets of open
 * operations. The sets hold {@link Step#slot}s, and never change.
 *
 * @param placed the open operations that have a place in the order, and so are free to end
 * @param spent the open writes whose effect has been used. A put that is placed but not spent was
 *     overwritten at once, which nobody can have seen, so it may yet be moved to a later place.
 */
record State(int value, BitSet placed, BitSet spent) {
  static final State INITIAL = new State(Step.ABSENT, new BitSet(), new BitSet());

  /** Whether this has spent no write that the other has kept. */
  boolean dominates(State other) {
    for (int slot = spent.previousSetBit(spent.length());
        slot >= 0;
        slot = spent.previousSetBit(slot - 1)) {
      if (!other.spent.get(slot)) {
        return false;
      }
    }
    return true;
  }

  /** A state, perhaps an impossible one, that has spent only what both have. */
  State mergedWith(State other) {
    return new State(value, placed, minus(spent, minus(spent, other.spent)));
  }

  State without(BitSet slots) {
    return new State(value, minus(placed, slots), minus(spent, slots));
  }

  private static BitSet minus(BitSet from, BitSet taken) {
    BitSet rest = (BitSet) from.clone();
    rest.andNot(taken);
    return rest;
  }
}

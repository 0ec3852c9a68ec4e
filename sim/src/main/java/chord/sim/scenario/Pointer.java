package chord.sim.scenario;

import chord.core.id.Position;

/**
 * One thing that a position believes about the ring, beside the truth.
 *
 * @param slot a finger's first slot, which starts 2^slot further on; otherwise 0
 * @param to {@code from} itself for a finger that is missing
 * @param should where it would point if the ring had converged
 */
public record Pointer(Kind kind, int slot, Position from, Position to, Position should) {
  /** The part of a position's routing state that a pointer is in. */
  public enum Kind {
    /** The first of the successor list. */
    SUCCESSOR,
    PREDECESSOR,
    FINGER,
    /** What another routing table keeps beyond Chord's fingers. Any position in reach will do. */
    ENTRY
  }

  public boolean isWrong() {
    return !to.point().equals(should.point());
  }
}

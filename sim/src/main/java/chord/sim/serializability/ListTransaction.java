package chord.sim.serializability;

import chord.sim.history.Operation;
import java.util.List;
import java.util.Locale;

/**
 * One transaction as its client saw it. A single read or write is a transaction of one access.
 *
 * @param end ignored if the outcome is unknown
 * @param accesses a condition counts as a read of the list that passes it, and so is known even
 *     when the outcome is not
 */
public record ListTransaction(long start, long end, Outcome outcome, List<Access> accesses) {
  /** What the client was told. */
  public enum Outcome {
    COMMITTED,
    /** It certainly had no effect. */
    ABORTED,
    /** It may take effect at any time after its start, or never. */
    UNKNOWN
  }

  public ListTransaction {
    end = outcome == Outcome.UNKNOWN ? Operation.NEVER : end;
    if (end < start) {
      throw new IllegalArgumentException("it ends before it starts");
    }
  }

  boolean endsBefore(ListTransaction other) {
    return end < other.start;
  }

  @Override
  public String toString() {
    return "%s, from %s%s: %s"
        .formatted(
            outcome.name().toLowerCase(Locale.ROOT),
            start,
            outcome == Outcome.UNKNOWN ? "" : " to " + end,
            String.join(", ", accesses.stream().map(Access::toString).toList()));
  }
}

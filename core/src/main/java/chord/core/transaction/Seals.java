package chord.core.transaction;

import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * Shows a coordinator that no {@link CommitRecovery} can have missed an intent, with no round of
 * its own.
 *
 * <p>A node's <em>seal</em> is a number that it puts on its votes. It takes a new one before it
 * answers a recovery, and whenever it takes a range over, since the last leader may have answered
 * one. So a seal that the coordinator knew before an attempt began has been unbroken ever since.
 */
final class Seals {
  /** Forgetting a seal costs one commit a round. */
  private static final int MOST_KNOWN = 4096;

  /** Each seal that has been seen, with how many were seen before it. */
  private final Map<Long, Long> known = new HashMap<>();

  private long seen;
  private long own;

  Seals(RandomGenerator random) {
    own = random.nextLong();
  }

  long own() {
    return own;
  }

  void breakOwn() {
    own++;
  }

  /** A moment to give to {@link #wasKnownAt}. */
  long now() {
    return seen;
  }

  /** Takes note of a vote's seal, and says whether it had been seen by that moment. */
  boolean wasKnownAt(long moment, long seal) {
    Long since = known.get(seal);
    if (since == null) {
      if (known.size() >= MOST_KNOWN) {
        known.clear();
      }
      known.put(seal, seen++);
    }
    return since != null && since < moment;
  }
}

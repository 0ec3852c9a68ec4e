package chord.core.transaction;

import chord.core.id.Bytes;
import chord.core.replication.Attempt;
import chord.core.replication.Key;
import chord.core.replication.Value;
import java.util.List;

/**
 * The record of how a transaction ended. Writing it is what commits an attempt.
 *
 * @param attempt the id of the attempt that has committed; 0 with any other verdict
 * @param keys those that may still hold its intents
 * @param fingerprint that of the request's token; empty if it has none
 * @param verdict what a repeat is told; with no token, it has no results
 */
record Decision(long attempt, List<Key> keys, Bytes fingerprint, TransactionOutcome verdict) {
  /** The sort key of a token's decision. Any other has none. */
  static final Bytes OF_TOKEN = Bytes.utf8("t");

  boolean commits(Attempt asked) {
    return verdict instanceof TransactionOutcome.Committed && attempt == asked.id();
  }

  boolean hasToken() {
    return fingerprint.size() > 0;
  }

  /** As it is stored until its intents are resolved. */
  Value unfinished() {
    return Value.of(DecisionFormat.encode(this));
  }

  /** As it is kept for repeats, once it has no intents. */
  Value finished(long now) {
    Bytes stored = DecisionFormat.encode(new Decision(attempt, List.of(), fingerprint, verdict));
    return new Value(stored, 0, 0, now + Transaction.TOKEN_LIFETIME.toMillis());
  }
}

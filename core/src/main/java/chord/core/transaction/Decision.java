package chord.core.transaction;

import chord.core.id.Bytes;
import chord.core.replication.Attempt;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Result;
import java.util.ArrayList;
import java.util.List;

/**
 * The record of how a transaction ended. Writing it is what commits an attempt.
 *
 * @param attempt the id of the attempt that has committed or is staged; 0 with any other verdict
 * @param keys those that may still hold its intents
 * @param fingerprint that of the request's token; empty if it has none
 * @param verdict what a repeat is told; with no token, it has no results
 * @param isStaged whether it only announces a {@link ParallelCommit}. Its results then lack their
 *     versions
 */
record Decision(
    long attempt, List<Key> keys, Bytes fingerprint, TransactionOutcome verdict, boolean isStaged) {
  /** The sort key of a token's decision. Any other has none. */
  static final Bytes OF_TOKEN = Bytes.utf8("t");

  private static final Result TO_COME = new Result(new Stamp(0), null);

  Decision(long attempt, List<Key> keys, Bytes fingerprint, TransactionOutcome verdict) {
    this(attempt, keys, fingerprint, verdict, false);
  }

  static Decision staged(Attempt attempt, List<Step> steps, Bytes fingerprint) {
    List<Key> keys = new ArrayList<>(steps.size());
    List<Result> results = new ArrayList<>(steps.size());
    for (Step step : steps) {
      keys.add(step.key());
      results.add(step.deletes() ? Result.ABSENT : TO_COME);
    }
    return new Decision(attempt.id(), keys, fingerprint, new Committed(results), true);
  }

  /** Whether a staged decision's operation with this index is a delete. */
  boolean deletes(int operation) {
    return ((Committed) verdict).results().get(operation).version() == null;
  }

  /** The commit that takes a staged decision's place. */
  Decision committed(Committed results) {
    return new Decision(attempt, keys, fingerprint, results);
  }

  boolean commits(Attempt asked) {
    return !isStaged && verdict instanceof Committed && attempt == asked.id();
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

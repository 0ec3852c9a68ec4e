package chord.core.table.engine;

import chord.core.id.Bytes;
import chord.core.replication.Key;
import chord.core.replication.Outcome;
import chord.core.replication.Stamp;
import chord.core.table.TableOutcome;
import org.jspecify.annotations.Nullable;

/** How a {@link TableErrand} ended, where no other {@link Outcome} says it. */
public sealed interface TableAnswer extends Outcome.Answer {
  /** The sender's definition is out of date. Nothing was written. */
  record Outdated() implements TableAnswer {}

  /** There is nothing to tell. */
  record Noted() implements TableAnswer {}

  /** The update is durable, and gave this item, as stored. */
  record Updated(Stamp version, Bytes item) implements TableAnswer {}

  /** The write is at fault, and nothing was written. */
  record Rejected(TableOutcome.Refused refusal) implements TableAnswer {}

  /** If the entry is stale, no write that has begun can make it good again. */
  record Verdict(boolean stale) implements TableAnswer {}

  /** A stretch of a walk is done. {@code next} is null at the end of the ring. */
  record Visited(@Nullable Key next, long indexed, long skipped) implements TableAnswer {}
}

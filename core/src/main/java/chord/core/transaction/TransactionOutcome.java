package chord.core.transaction;

import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.TableOutcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A verdict on a {@link Transaction}. Under a token it is final. A transaction may also end with no
 * verdict, as any command may: unavailable, overloaded, full or unknown.
 */
public sealed interface TransactionOutcome extends CommandOutcome.Answer {
  /** Whether it can be about a transaction of this many operations. */
  default boolean fits(int operations) {
    if (this instanceof Committed committed) {
      return committed.results().size() == operations;
    } else if (this instanceof Failed failed) {
      return failed.operation() >= 0 && failed.operation() < operations;
    }
    int operation = ((Invalid) this).operation();
    return operation >= Invalid.WHOLE && operation < operations;
  }

  /** Every operation has taken effect. The results are in their order. */
  record Committed(List<Result> results) implements TransactionOutcome {
    @Override
    public int fetchedBytes() {
      return results.stream().mapToInt(Result::valueBytes).sum();
    }
  }

  /** The condition of the operation with this index did not hold, and nothing was written. */
  record Failed(int operation, CurrentValue<Value> present) implements TransactionOutcome {}

  /**
   * The request is at fault, and nothing was written.
   *
   * @param operation the index of the one at fault, or {@link #WHOLE}
   */
  record Invalid(int operation, TableOutcome.Refused refusal) implements TransactionOutcome {
    public static final int WHOLE = -1;
  }

  /**
   * A key or an item as a transaction left it. An item's value is its stored form.
   *
   * @param version null if it is absent
   * @param value only from a get, an edit or an update, and null if it is absent
   */
  record Result(@Nullable Stamp version, @Nullable Value value) {
    public static final Result ABSENT = new Result(null, null);

    public int valueBytes() {
      return value == null ? 0 : value.bytes().size();
    }
  }
}

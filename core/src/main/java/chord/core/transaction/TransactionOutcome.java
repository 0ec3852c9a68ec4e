package chord.core.transaction;

import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.TableOutcome;
import java.util.List;
import java.util.stream.Stream;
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
      return failed.all().stream()
          .allMatch(each -> each.operation() >= 0 && each.operation() < operations);
    }
    int operation = ((Invalid) this).operation();
    return operation >= Invalid.WHOLE && operation < operations;
  }

  /** Every operation has taken effect. The results are in their order. */
  record Committed(List<Result> results) implements TransactionOutcome {
    @Override
    public int fetchedBytes() {
      int bytes = 0;
      for (Result result : results) {
        bytes += result.valueBytes();
      }
      return bytes;
    }
  }

  /**
   * The condition of the operation with this index did not hold, and nothing was written.
   *
   * @param later the later operations that were tried too and failed, each at an instant of its own
   */
  record Failed(int operation, CurrentValue<Value> present, List<Failed> later)
      implements TransactionOutcome {
    public Failed(int operation, CurrentValue<Value> present) {
      this(operation, present, List.of());
    }

    /** The first of these, which are in order, with the others. */
    static Failed of(List<Failed> all) {
      return new Failed(
          all.get(0).operation, all.get(0).present, List.copyOf(all.subList(1, all.size())));
    }

    /** This failure and the later ones, each on its own. */
    public List<Failed> all() {
      return Stream.concat(Stream.of(new Failed(operation, present)), later.stream()).toList();
    }

    @Override
    public int fetchedBytes() {
      int bytes =
          present instanceof CurrentValue.Whole<Value> whole ? whole.content().bytes().size() : 0;
      return bytes + later.stream().mapToInt(Failed::fetchedBytes).sum();
    }
  }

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
   * @param value only from a get, an edit or a write that returns the new item; null if it is
   *     absent
   * @param old the item that a write replaced, if it returns that and there was one
   * @param size from a write that returns it, and else 0
   */
  record Result(@Nullable Stamp version, @Nullable Value value, @Nullable Bytes old, int size) {
    public static final Result ABSENT = new Result(null, null);

    public Result(@Nullable Stamp version, @Nullable Value value) {
      this(version, value, null, 0);
    }

    public int valueBytes() {
      return (value == null ? 0 : value.bytes().size()) + (old == null ? 0 : old.size());
    }
  }
}

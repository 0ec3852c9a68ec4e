package chord.sim.chaos.workload;

import chord.core.id.Bytes;
import chord.core.replication.AsciiNumber;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Value;
import chord.sim.history.Operation;
import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A key that only grows: a counter that is incremented, or a log that is appended to.
 *
 * <p>The checker has no read-modify-write operation. But for these keys, the values that clients
 * saw show what each edit must have found, so after the run each edit is recorded as a
 * compare-and-set. An edit that was lost, or ran twice, then leaves a value that nothing explains.
 */
abstract class GrowingKey {
  /** The answer is the value that it was told it had made, if any. */
  record Attempt(Edit edit, long start, long end, Result result, @Nullable String answer) {}

  final Key key;
  final List<Attempt> attempts = new ArrayList<>();

  /** It shares a point with another key, and so the faults that are aimed at that one. */
  private GrowingKey(String name, Key beside) {
    key = new Key(beside.point(), Key.PLAIN, Bytes.utf8(name), Bytes.EMPTY);
  }

  abstract Edit nextEdit();

  abstract List<Operation> operations();

  /** A read has found this value. */
  void see(@Nullable String value) {}

  Operation as(Kind kind, Attempt attempt, @Nullable String before, String after) {
    String name = key.name().toString();
    return new Operation(
        name, kind, attempt.start(), attempt.end(), attempt.result(), before, after);
  }

  /** Counts from no value to 1, 2 and so on. */
  static final class Counter extends GrowingKey {
    private int edits;

    Counter(Key beside) {
      super("counter", beside);
    }

    /** Takes turns between chord's own increment and memcached's. */
    @Override
    Edit nextEdit() {
      return ++edits % 2 == 0
          ? new Edit.Add(1)
          : new Edit.Count(1, false, null, Value.of(AsciiNumber.format(1)), 0);
    }

    /** The numbers that nobody was told of go to the increments in doubt, earliest first. */
    @Override
    List<Operation> operations() {
      List<Operation> operations = new ArrayList<>();
      BitSet told = new BitSet();
      for (Attempt attempt : attempts) {
        if (attempt.answer() != null) {
          told.set(Integer.parseInt(attempt.answer()));
          operations.add(upTo(Integer.parseInt(attempt.answer()), attempt));
        }
      }
      attempts.sort(Comparator.comparingLong(Attempt::start));
      int number = 0;
      for (Attempt attempt : attempts) {
        if (attempt.result() == Result.UNKNOWN) {
          number = told.nextClearBit(number + 1);
          operations.add(upTo(number, attempt));
        }
      }
      return operations;
    }

    private Operation upTo(int number, Attempt attempt) {
      return as(Kind.CAS, attempt, number == 1 ? null : "" + (number - 1), "" + number);
    }
  }

  /** Starts empty, and gets an entry that is like no other with each edit. */
  static final class Log extends GrowingKey {
    private int entries;
    private String longest = "";

    Log(Key beside) {
      super("log", beside);
    }

    @Override
    Edit nextEdit() {
      return new Edit.Extend(Bytes.utf8("<" + ++entries + ">"), false, Integer.MAX_VALUE, 0);
    }

    /** The put at the end of a run, which a watch may show, is no state of the log. */
    @Override
    void see(@Nullable String value) {
      if (value != null && value.startsWith("<") && value.length() > longest.length()) {
        longest = value;
      }
    }

    /** An entry that nobody saw made a value that nobody saw, whatever came before it. */
    @Override
    List<Operation> operations() {
      List<Operation> operations = new ArrayList<>();
      for (Attempt attempt : attempts) {
        String entry = ((Edit.Extend) attempt.edit()).bytes().toString();
        int at = longest.indexOf(entry);
        operations.add(
            at < 0
                ? as(Kind.REPLACE, attempt, null, "..." + entry)
                : as(
                    Kind.CAS, attempt, longest.substring(0, at), longest.substring(0, at) + entry));
      }
      return operations;
    }
  }
}

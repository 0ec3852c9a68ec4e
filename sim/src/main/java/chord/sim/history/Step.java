package chord.sim.history;

import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An operation as the search sees it: a test of the register, then perhaps a new value. */
final class Step {
  /** As a test, passes on every value. As a new value, leaves the register as it is. */
  static final int ANY = -1;

  /** As a test, passes on every value but {@link #ABSENT}. */
  static final int PRESENT = -2;

  static final int ABSENT = 0;

  /** Stands for all values that nobody reads or compares with, since none can tell them apart. */
  static final int UNSEEN = 1;

  final Operation operation;
  final int tests;
  final int writes;

  /** Its bit in a {@link State}, while it is open. */
  int slot;

  private Step(Operation operation, Map<@Nullable String, Integer> numbers) {
    this.operation = operation;
    int otherwise = operation.kind() == Kind.REPLACE ? PRESENT : ANY;
    this.tests = isTest(operation) ? numbers.getOrDefault(tested(operation), UNSEEN) : otherwise;
    this.writes = operation.mayWrite() ? numbers.getOrDefault(operation.value(), UNSEEN) : ANY;
  }

  static List<Step> of(List<Operation> operations) {
    Map<@Nullable String, Integer> numbers = new HashMap<>();
    numbers.put(null, ABSENT);
    for (Operation operation : operations) {
      if (isTest(operation)) {
        numbers.putIfAbsent(tested(operation), UNSEEN + numbers.size());
      }
    }
    return operations.stream().map(operation -> new Step(operation, numbers)).toList();
  }

  private static boolean isTest(Operation operation) {
    return operation.kind() == Kind.GET || operation.kind() == Kind.CAS;
  }

  private static @Nullable String tested(Operation operation) {
    return operation.kind() == Kind.CAS ? operation.expect() : operation.value();
  }

  boolean passesOn(int value) {
    boolean matches = tests == PRESENT ? value != ABSENT : tests == value;
    return isBlind() || matches != (operation.result() == Result.MISMATCH);
  }

  boolean isBlind() {
    return tests == ANY;
  }

  boolean isRead() {
    return writes == ANY;
  }

  boolean isUnknown() {
    return operation.result() == Result.UNKNOWN;
  }
}

package chord.sim.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinearizabilityTest {
  @Test
  void agreesWithTryingEveryOrder() {
    int linearizable = 0;
    int histories = 40_000;
    for (int seed = 0; seed < histories; seed++) {
      Random random = new Random(seed);
      List<Operation> history =
          record(
              random,
              3 + random.nextInt(8),
              2 + random.nextInt(4),
              1 + random.nextInt(6),
              0.3,
              seed % 2 == 0);
      for (int lies = 1 + random.nextInt(4); lies > 0; lies--) {
        int at = random.nextInt(history.size());
        Operation o = history.get(at);
        long start = random.nextInt(history.size() * 2);
        long end = start + random.nextInt(4);
        history.set(
            at, new Operation("k", o.kind(), start, end, o.result(), o.expect(), o.value()));
      }
      boolean expected = canOrder(history, (1 << history.size()) - 1, null, new HashSet<>());
      assertThat(Linearizability.check(history).isEmpty()).as("seed %d", seed).isEqualTo(expected);
      linearizable += expected ? 1 : 0;
    }
    assertThat(linearizable).isBetween(histories / 10, histories * 9 / 10);
  }

  @ParameterizedTest
  @ValueSource(ints = {5, Integer.MAX_VALUE})
  void findsOneBadReadAtTheEndOfALongHistoryFullOfUnknownWrites(int values) {
    List<Operation> history = record(new Random(1), 5000, values, 8, 0.05, values > 5);
    assertThat(Linearizability.check(history)).isEmpty();

    history.add(ok(Kind.PUT, 1_000_000, 1_000_001, "old"));
    history.add(ok(Kind.PUT, 1_000_002, 1_000_003, "new"));
    Operation stale = ok(Kind.GET, 1_000_004, 1_000_005, "old");
    history.add(stale);
    List<Violation> violations = Linearizability.check(history);
    assertThat(violations).extracting(Violation::culprit).containsExactly(stale);
    assertThat(violations.get(0).context()).containsAll(history.subList(5000, 5003));
  }

  @Test
  void unknownWriteTakesEffectAtMostOnce() {
    List<Operation> history = new ArrayList<>();
    history.add(new Operation("k", Kind.PUT, 0, 0, Result.UNKNOWN, null, "a"));
    history.add(ok(Kind.PUT, 1, 2, "b"));
    history.add(ok(Kind.GET, 3, 4, "a"));
    assertThat(Linearizability.check(history)).isEmpty();
    history.add(ok(Kind.PUT, 5, 6, "c"));
    history.add(ok(Kind.GET, 7, 8, "a"));
    assertThat(Linearizability.check(history)).hasSize(1);
  }

  @Test
  void failedWriteMustNotBeSeenAndKeysAreApart() {
    Operation ghost = ok(Kind.GET, 3, 4, "a");
    List<Operation> history =
        List.of(
            new Operation("k", Kind.PUT, 1, 2, Result.FAILED, null, "a"),
            new Operation("other", Kind.PUT, 1, 2, Result.OK, null, "a"),
            ghost);
    assertThat(Linearizability.check(history))
        .extracting(Violation::culprit)
        .containsExactly(ghost);
  }

  @Test
  void manyOverlappingPutsAreCheapUntilEachIsAlsoRead() {
    List<Operation> history = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      history.add(ok(Kind.PUT, 0, 1, "v" + i));
    }
    history.add(ok(Kind.GET, 2, 3, "v50"));
    assertThat(Linearizability.check(history)).isEmpty();
    for (int i = 0; i < 20; i++) {
      history.add(ok(Kind.GET, 0, 1, "v" + i));
    }
    assertThatThrownBy(() -> Linearizability.check(history))
        .isInstanceOf(Linearizability.TooConcurrentException.class);
  }

  private static Operation ok(Kind kind, long start, long end, String value) {
    return new Operation("k", kind, start, end, Result.OK, null, value);
  }

  /** What clients of a true register would see, with about {@code overlap} operations open. */
  private static List<Operation> record(
      Random random, int length, int values, int overlap, double unknown, boolean replaces) {
    List<Operation> history = new ArrayList<>();
    String register = null;
    String lastRead = null;
    for (int i = 0; i < length; i++) {
      Kind kind = List.of(Kind.GET, Kind.CAS, Kind.PUT).get(random.nextInt(3));
      kind = random.nextInt(10) == 0 ? Kind.DELETE : kind;
      String value = kind == Kind.DELETE ? null : "v" + random.nextInt(values);
      kind = replaces && kind != Kind.GET && random.nextInt(4) == 0 ? Kind.REPLACE : kind;
      Result result = random.nextDouble() < unknown ? Result.UNKNOWN : Result.OK;
      String expect = random.nextBoolean() ? lastRead : register;
      if (kind == Kind.GET) {
        value = register;
        lastRead = register;
      } else if ((kind == Kind.CAS && !Objects.equals(expect, register))
          || (kind == Kind.REPLACE && register == null)) {
        result = result == Result.OK ? Result.MISMATCH : result;
      } else if (result == Result.OK || random.nextBoolean()) {
        register = value;
      }
      long start = 2L * i - random.nextInt(2 * overlap);
      long end = 2L * i + random.nextInt(2 * overlap);
      history.add(new Operation("k", kind, start, end, result, expect, value));
    }
    return history;
  }

  /** The operations that are still to be ordered, one bit each, and the register's value. */
  private record Rest(int operations, String register) {}

  /** The definition of linearizability, with no cleverness but to try nothing twice. */
  private static boolean canOrder(
      List<Operation> history, int left, String register, Set<Rest> tried) {
    if (!tried.add(new Rest(left, register))) {
      return false;
    }
    boolean allUnknown = true;
    long firstEnd = Long.MAX_VALUE;
    for (int bits = left; bits != 0; bits &= bits - 1) {
      Operation operation = history.get(Integer.numberOfTrailingZeros(bits));
      allUnknown &= operation.result() == Result.UNKNOWN;
      firstEnd = Math.min(firstEnd, operation.end());
    }
    if (allUnknown) {
      return true;
    }
    for (int bits = left; bits != 0; bits &= bits - 1) {
      Operation next = history.get(Integer.numberOfTrailingZeros(bits));
      boolean matches = Objects.equals(next.expect(), register);
      boolean legal =
          switch (next.kind()) {
            case GET -> next.result() == Result.OK && Objects.equals(next.value(), register);
            case CAS -> matches != (next.result() == Result.MISMATCH);
            case REPLACE -> (register != null) != (next.result() == Result.MISMATCH);
            case PUT, DELETE -> true;
          };
      String after = next.result() == Result.MISMATCH ? register : next.value();
      if (legal
          && next.start() <= firstEnd
          && canOrder(history, left - Integer.lowestOneBit(bits), after, tried)) {
        return true;
      }
    }
    return false;
  }
}

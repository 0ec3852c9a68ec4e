package chord.sim.serializability;

import static chord.sim.serializability.Access.append;
import static chord.sim.serializability.Access.delete;
import static chord.sim.serializability.Access.put;
import static org.assertj.core.api.Assertions.assertThat;

import chord.sim.serializability.ListTransaction.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StrictSerializabilityTest {
  private static final String VALID = "valid";

  @Test
  void writesInOppositeOrdersAreG0() {
    assertThat(
            verdict(
                ok(0, 9, append("x", "a"), append("y", "a")),
                ok(0, 9, append("x", "b"), append("y", "b")),
                ok(10, 11, read("x", "a", "b"), read("y", "b", "a"))))
        .isEqualTo("G0");
  }

  @Test
  void readOfAnAbortedWriteIsG1a() {
    assertThat(verdict(aborted(0, 1, append("x", "a")), ok(2, 3, read("x", "a")))).isEqualTo("G1a");
  }

  @Test
  void transactionsThatReadEachOtherAreG1c() {
    assertThat(
            verdict(
                ok(0, 9, append("x", "a"), read("y", "b")),
                ok(0, 9, append("y", "b"), read("x", "a"))))
        .isEqualTo("G1c");
  }

  @Test
  void readOfHalfATransactionIsGSingle() {
    assertThat(
            verdict(
                ok(0, 9, append("x", "a"), append("y", "a")), ok(0, 9, read("x", "a"), read("y"))))
        .isEqualTo("G-single");
  }

  @Test
  void writeSkewIsG2() {
    assertThat(
            verdict(ok(0, 9, read("x"), append("y", "a")), ok(0, 9, read("y"), append("x", "b"))))
        .isEqualTo("G2");
  }

  @Test
  void readThatMissesAWriteIsStaleOnlyIfThatHadEnded() {
    ListTransaction first = ok(0, 1, append("x", "a"));
    ListTransaction second = ok(2, 3, append("x", "b"));

    assertThat(verdict(first, second, ok(3, 5, read("x", "a")))).isEqualTo(VALID);
    assertThat(verdict(first, second, ok(4, 5, read("x", "a")))).isEqualTo("G-single-realtime");
  }

  @Test
  void listsThatNoWritesCanHaveMadeAreNamed() {
    ListTransaction a = ok(0, 9, put("x", "a").withVersion(1L));
    ListTransaction b = ok(0, 9, append("x", "b"));
    ListTransaction c = ok(0, 9, append("x", "c"));

    assertThat(verdict(a, ok(0, 9, read("x", "z")))).isEqualTo("garbage");
    assertThat(verdict(a, b, ok(0, 9, read("x", "b", "a")))).isEqualTo("garbage");
    assertThat(verdict(a, b, ok(0, 9, read("x", "a", "b", "b")))).isEqualTo("duplicate");
    assertThat(verdict(a, ok(0, 9, read("x", "a").withVersion(2L)))).isEqualTo("duplicate");
    assertThat(verdict(a, b, c, ok(0, 9, read("x", "a", "b")), ok(0, 9, read("x", "a", "c"))))
        .isEqualTo("incompatible-order");
    assertThat(verdict(a, b, ok(0, 9, read("x", "a", "b")), ok(0, 9, read("x", "b"))))
        .isEqualTo("incompatible-order");
  }

  @Test
  void lostAppendIsFoundByItsVersion() {
    assertThat(
            verdict(
                ok(0, 9, put("x", "a").withVersion(1L)),
                ok(0, 9, append("x", "lost").withVersion(2L)),
                unknown(0, append("x", "c")),
                ok(0, 9, read("x", "a", "c").withVersion(3L))))
        .isEqualTo("G-single");
  }

  @Test
  void unknownTransactionMayHappenLateOrNeverButNotInPartOrEarly() {
    ListTransaction doubt = unknown(2, append("x", "a"), append("y", "a"));
    ListTransaction neither = ok(3, 4, read("x"), read("y"));

    assertThat(verdict(doubt, neither)).isEqualTo(VALID);
    assertThat(verdict(doubt, neither, ok(5, 6, read("x", "a")))).isEqualTo(VALID);
    assertThat(verdict(doubt, ok(3, 4, read("x", "a")), ok(5, 6, read("y"))))
        .isEqualTo("G-single-realtime");
    assertThat(verdict(doubt, ok(0, 1, read("x", "a")))).isEqualTo("G1c-realtime");
  }

  @Test
  void conditionOfAnUnknownTransactionCountsOnceItsWriteIsSeen() {
    ListTransaction first = ok(0, 1, append("x", "a"));
    ListTransaction doubt = unknown(2, read("x"), append("y", "b"));

    assertThat(verdict(first, doubt)).isEqualTo(VALID);
    assertThat(verdict(first, doubt, ok(3, 4, read("y", "b")))).isEqualTo("G-single-realtime");
  }

  @Test
  void absentKeyNeedsADeleteThatMayBeItsLatestWrite() {
    ListTransaction first = ok(0, 1, put("x", "a"));
    ListTransaction again = ok(4, 5, put("x", "b"));
    ListTransaction absent = ok(6, 7, read("x"));

    assertThat(verdict(first, ok(2, 3, delete("x")), absent)).isEqualTo(VALID);
    assertThat(verdict(first, unknown(2, delete("x")), again, absent)).isEqualTo(VALID);
    assertThat(verdict(first, aborted(2, 3, delete("x")), absent)).isNotEqualTo(VALID);
    assertThat(verdict(first, ok(2, 3, delete("x")), again, absent)).isNotEqualTo(VALID);
    assertThat(verdict(first, unknown(2, read("x", "a"), delete("x")), again, absent))
        .isNotEqualTo(VALID);
  }

  @Test
  void deleteSeenWithoutTheRestOfItsTransactionIsGSingle() {
    assertThat(
            verdict(
                ok(0, 1, put("x", "a")),
                ok(2, 9, delete("x"), append("y", "b")),
                ok(2, 9, read("x"), read("y"))))
        .isEqualTo("G-single");
  }

  @Test
  void blindWriteOverAPendingTransactionIsReportedAsItsCycle() {
    List<ListTransaction> history =
        List.of(
            ok(0, 9, append("x", "a").withVersion(1L), append("y", "a")),
            ok(1, 2, put("x", "b").withVersion(2L)),
            ok(3, 4, read("y")),
            ok(10, 11, read("x", "b"), read("y", "a")));

    assertThat(StrictSerializability.check(history).orElseThrow().describe())
        .isEqualTo(
            """
            Not strictly serializable (G-single-realtime): each of these must come before the next
              T1, committed, from 0 to 9: append x a, append y a
                wrote x before T2
              T2, committed, from 1 to 2: put x [b]
                ended before the start of T3
              T3, committed, from 3 to 4: read y []
                read y before it was written by T1\
            """);
  }

  @Test
  void serialExecutionsAreNeverAccused() {
    for (int seed = 0; seed < 500; seed++) {
      assertThat(StrictSerializability.check(serialHistory(new Random(seed))))
          .as("seed %s", seed)
          .isEmpty();
    }
  }

  /** Runs transactions one by one, and then blurs their times, outcomes and versions. */
  private static List<ListTransaction> serialHistory(Random random) {
    Map<String, Access> state = new HashMap<>();
    List<ListTransaction> history = new ArrayList<>();
    for (long now = 0; now < 40; now++) {
      int dice = random.nextInt(6);
      Outcome outcome = dice < 4 ? Outcome.COMMITTED : dice < 5 ? Outcome.ABORTED : Outcome.UNKNOWN;
      boolean happens =
          outcome == Outcome.UNKNOWN ? random.nextBoolean() : outcome == Outcome.COMMITTED;
      List<Access> accesses = new ArrayList<>();
      for (String key : List.of("x", "y", "z")) {
        Access before = state.getOrDefault(key, read(key));
        if (random.nextInt(3) == 0) {
          accesses.add(random.nextBoolean() ? before : before.withVersion(null));
        }
        String element = "e" + now;
        List<Access> writes = List.of(append(key, element), put(key, element), delete(key));
        if (random.nextBoolean()) {
          Access write = writes.get(Math.max(0, random.nextInt(5) - 2));
          boolean told = outcome == Outcome.COMMITTED && random.nextBoolean();
          accesses.add(told ? write.withVersion(now) : write);
          if (happens) {
            state.put(key, after(before, write).withVersion(now));
          }
        }
      }
      history.add(
          new ListTransaction(now - random.nextInt(5), now + random.nextInt(5), outcome, accesses));
    }
    Collections.shuffle(history, random);
    return history;
  }

  private static Access after(Access before, Access write) {
    List<String> kept = write.kind() == Access.Kind.APPEND ? before.elements() : List.of();
    return Access.read(
        write.key(), Stream.concat(kept.stream(), write.elements().stream()).toList());
  }

  private static String verdict(ListTransaction... history) {
    return StrictSerializability.check(List.of(history)).map(Anomaly::name).orElse(VALID);
  }

  private static Access read(String key, String... list) {
    return Access.read(key, List.of(list));
  }

  private static ListTransaction ok(long start, long end, Access... accesses) {
    return new ListTransaction(start, end, Outcome.COMMITTED, List.of(accesses));
  }

  private static ListTransaction aborted(long start, long end, Access... accesses) {
    return new ListTransaction(start, end, Outcome.ABORTED, List.of(accesses));
  }

  private static ListTransaction unknown(long start, Access... accesses) {
    return new ListTransaction(start, start, Outcome.UNKNOWN, List.of(accesses));
  }
}

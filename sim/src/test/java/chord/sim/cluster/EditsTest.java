package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.Command.Get;
import chord.core.replication.Command.Modify;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Edited;
import chord.core.replication.CommandOutcome.Found;
import chord.core.replication.CommandOutcome.Mismatch;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.CommandOutcome.Unfit;
import chord.core.replication.CommandOutcome.Unknown;
import chord.core.replication.CommandOutcome.Written;
import chord.core.replication.Condition;
import chord.core.replication.CurrentValue;
import chord.core.replication.Edit;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Stamp;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.sim.world.Host.Crash;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EditsTest {
  private static final Edit INCREMENT = new Edit.Count(1, false, null, null, 1);

  private final TestRing ring = TestRing.of(1, 3);

  @Test
  void incrementsThroughEveryNodeAtOnceEachGetANumberOfTheirOwn() {
    put("0", Value.FOREVER);
    List<CommandOutcome> outcomes = new ArrayList<>();
    for (int i = 0; i < 90; i++) {
      ring.machine(i % 3).call(n -> n.execute(modify(INCREMENT), TestRing.TIMEOUT, outcomes::add));
    }
    ring.await(() -> outcomes.size() == 90);

    assertThat(outcomes)
        .map(outcome -> Integer.parseInt(((Edited) outcome).value().bytes().toString()))
        .containsExactlyInAnyOrderElementsOf(IntStream.rangeClosed(1, 90).boxed().toList());
  }

  @Test
  void editThatCannotGoAheadSaysWhyAndChangesNothing() {
    assertThat(edit(INCREMENT)).isEqualTo(new NotFound());
    assertThat(edit(new Edit.Replace(null))).isEqualTo(new NotFound());
    Stamp version = put("text", Value.FOREVER);

    assertThat(edit(INCREMENT)).isEqualTo(new Unfit());
    assertThat(edit(new Edit.Extend(Bytes.utf8("s"), false, 4, 1))).isEqualTo(new Unfit());
    assertThat(ring.run(new Modify(key("k"), INCREMENT, new Condition.IfVersion(new Stamp(0)))))
        .isEqualTo(new Mismatch(new CurrentValue.Whole<>(found().value(), version)));
    assertThat(ring.run(new Update(key("k"), null, new Condition.IfOrigin(1))))
        .isEqualTo(new Mismatch(new CurrentValue.Whole<>(found().value(), version)));
    assertThat(found().version()).isEqualTo(version);
  }

  @Test
  void extendingAndCountingKeepFlagsAndDeadlineButTakeOverTheOrigin() {
    long deadline = in(60);
    put("1", deadline);
    edit(new Edit.Extend(Bytes.utf8("2"), true, 9, 1));
    assertThat(found().value()).isEqualTo(new Value(Bytes.utf8("21"), 7, 1, deadline));
    edit(new Edit.Count(-1, true, null, null, 2));
    assertThat(found().value()).isEqualTo(new Value(Bytes.utf8("0"), 7, 2, deadline));
  }

  @Test
  void touchKeepsTheVersionAndOutlivesTheCacheTheOldDeadlineAndTheLeader() {
    long soon = in(5);
    long later = in(600);
    Stamp version = put("v", soon);
    Value touched = new Value(Bytes.utf8("v"), 7, 0, later);
    found();

    assertThat(edit(new Edit.Touch(later))).isEqualTo(new Edited(touched, version, soon));
    assertThat(found()).isEqualTo(new Found(touched, version));
    leader().crash(Crash.PROCESS);
    ring.world.runFor(Duration.ofSeconds(30));
    assertThat(found()).isEqualTo(new Found(touched, version));

    assertThat(edit(new Edit.Touch(1))).isInstanceOf(Edited.class);
    assertThat(ring.get("k")).isEqualTo(new NotFound());
  }

  @Test
  void addCountsAnAbsentKeyAsZeroAndGivesItsTtlOnlyToAKeyThatItCreates() {
    Edited first = (Edited) edit(new Edit.Add(-5, Ttl.ofMillis(10_000)));
    assertThat(first.value().bytes()).isEqualTo(Bytes.utf8("-5"));
    ring.world.runFor(Duration.ofSeconds(6));
    Edited second = (Edited) edit(new Edit.Add(7, Ttl.ofMillis(10_000)));
    assertThat(second.value())
        .isEqualTo(new Value(Bytes.utf8("2"), 0, 0, first.value().expiresAt()));

    ring.world.runFor(Duration.ofSeconds(6));
    assertThat(((Edited) edit(new Edit.Add(1))).value()).isEqualTo(Value.of(Bytes.utf8("1")));
  }

  @Test
  void addKeepsFlagsAndMakesTheValueNative() {
    Value cached = new Value(Bytes.utf8("41"), 7, Value.MEMCACHED, Value.FOREVER);
    ring.run(new Update(key("k"), cached, Condition.ALWAYS));
    edit(new Edit.Add(1, in(5)));
    assertThat(found().value())
        .isEqualTo(new Value(Bytes.utf8("42"), 7, Value.NATIVE, Value.FOREVER));
  }

  @Test
  void addChangesNothingThatIsNoNumberOrWouldOverflow() {
    for (String text :
        List.of("", "x", "1.5", "1 2", "\u0663", "9223372036854775808", "9223372036854775807")) {
      Stamp version = put(text, Value.FOREVER);
      assertThat(edit(new Edit.Add(1))).as(text).isEqualTo(new Unfit());
      assertThat(found().version()).isEqualTo(version);
    }
    put("-9223372036854775808", Value.FOREVER);
    assertThat(edit(new Edit.Add(-1))).isEqualTo(new Unfit());
    edit(new Edit.Add(Long.MAX_VALUE));
    assertThat(ring.get("k")).isEqualTo("-1");
  }

  @Test
  void touchThatOnlyExtendsNeverBringsTheDeadlineForward() {
    long late = in(600);
    put("v", in(5));

    edit(new Edit.Touch(late, true, true));
    edit(new Edit.Touch(1, true, true));
    assertThat(found().value().expiresAt()).isEqualTo(late);

    edit(new Edit.Touch(Value.FOREVER, true, true));
    edit(new Edit.Touch(late, true, true));
    assertThat(found().value().expiresAt()).isEqualTo(Value.FOREVER);
  }

  @Test
  void touchWithoutBytesKeepsALargeValueAndDoesNotBringItBack() {
    long soon = in(5);
    String large = "v".repeat(100_000);
    Stamp version = put(large, soon);

    assertThat(edit(new Edit.Touch(Value.FOREVER, false)))
        .isEqualTo(new Edited(new Value(Bytes.EMPTY, 7, 0, Value.FOREVER), version, soon));
    ring.world.runFor(Duration.ofSeconds(10));
    assertThat(ring.get("k")).isEqualTo(large);
  }

  @Test
  void editWhoseWriteIsInDoubtIsUnknownAndNotRunAgain() {
    put("0", Value.FOREVER);
    String leader = leader().address();
    for (Edit edit : List.of(INCREMENT, new Edit.Touch(in(600)))) {
      ring.world
          .network()
          .setRewriter(
              (from, to, sent) ->
                  sent.message() instanceof Write && !to.equals(leader) ? null : sent);
      List<CommandOutcome> outcome = new ArrayList<>();
      ring.machine(0).call(node -> node.execute(modify(edit), TestRing.PATIENCE, outcome::add));
      ring.await(() -> !outcome.isEmpty());
      ring.world.network().setRewriter((from, to, sent) -> sent);
      ring.world.runFor(Duration.ofSeconds(30));

      assertThat(outcome.get(0)).isInstanceOf(Unknown.class);
      assertThat(ring.get("k")).isIn("0", "1");
    }
  }

  private Machine leader() {
    return ring.cluster.machines().stream().filter(m -> m.owns(key("k").point())).findAny().get();
  }

  private long in(int seconds) {
    return ring.world.wallMillis() + seconds * 1000L;
  }

  private Stamp put(String text, long deadline) {
    Value value = new Value(Bytes.utf8(text), 7, 0, deadline);
    return ((Written) ring.run(new Update(key("k"), value, Condition.ALWAYS))).version();
  }

  private Found found() {
    return (Found) ring.run(new Get(key("k")));
  }

  private CommandOutcome edit(Edit edit) {
    return ring.run(modify(edit));
  }

  private static Command modify(Edit edit) {
    return new Modify(key("k"), edit, Condition.ALWAYS);
  }
}

package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static chord.sim.cluster.TestRing.put;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.flush.FlushResult;
import chord.core.flush.FlushSchedule;
import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.OwnerMessage;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Value;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DelayedFlushTest {
  private static final CommandOutcome GONE = new CommandOutcome.NotFound();

  private final TestRing ring = TestRing.of(1, 5);

  @Test
  void flushOutlivesItsLeaderAndTakesOnlyEarlierItems() {
    ring.run(put("native", "kept"));
    set("early");
    flushIn(30);
    Machine leader = leader();
    leader.crash(Host.Crash.MACHINE);
    ring.cluster.remove(leader);
    pass(29);
    set("late");
    assertThat(ring.get("early")).isEqualTo("early");

    pass(2);
    set("after");

    assertThat(List.of(ring.get("early"), ring.get("late"))).containsOnly(GONE);
    ring.heal();
    assertThat(ring.get("after")).isEqualTo("after");
    assertThat(ring.get("native")).isEqualTo("kept");
    assertThat(ring.cluster.count(Event.FLUSH)).isEqualTo(1);
    assertThat(ring.countSent(OwnerMessage.Forward.class, Duration.ofMinutes(1))).isZero();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 60})
  void flushOutlivesARestartOfTheWholeRing(int secondsDown) {
    set("early");
    flushIn(30);
    ring.cluster.machines().forEach(machine -> machine.crash(Host.Crash.MACHINE));
    pass(secondsDown);
    ring.cluster.machines().forEach(ring::restart);

    ring.await(() -> ring.cluster.count(Event.FLUSH) == 1);

    assertThat(ring.get("early")).isEqualTo(GONE);
  }

  @Test
  void lateFlushSparesLaterWritesButNotLaterTouchesAndCanNoLongerBeReplaced() {
    List.of("early", "touched", "rewritten").forEach(this::set);
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                envelope.message() instanceof OwnerMessage.Forward forward
                        && forward.command() instanceof Command.ListSpan
                    ? null
                    : envelope);
    flushIn(1);
    pass(2);
    set("rewritten");
    ring.run(new Command.Modify(key("touched"), new Edit.Touch(Long.MAX_VALUE), Condition.ALWAYS));
    flushIn(3600);
    pass(20);
    assertThat(ring.get("early")).isEqualTo("early");

    ring.world.network().setRewriter((from, to, envelope) -> envelope);
    pass(20);

    assertThat(List.of(ring.get("early"), ring.get("touched"))).containsOnly(GONE);
    assertThat(ring.get("rewritten")).isEqualTo("rewritten");
  }

  @Test
  void laterFlushReplacesOneThatIsNotDue() {
    set("early");
    flushIn(5);
    flushIn(60);
    pass(10);
    assertThat(ring.get("early")).isEqualTo("early");

    flushIn(1);
    pass(2);
    set("after");
    pass(60);

    assertThat(ring.get("early")).isEqualTo(GONE);
    assertThat(ring.get("after")).isEqualTo("after");
  }

  @Test
  void flushThatIsSentAgainAfterAnUnknownOutcomeRuns() {
    set("early");
    Machine leader = leader();
    String holder =
        ((CommandOutcome.Copies) ring.run(new Command.FindCopies(FlushSchedule.KEY)))
            .members().stream()
                .map(Peer::address)
                .filter(address -> !address.equals(leader.address()))
                .findFirst()
                .orElseThrow();
    // One member gets the write, and is not heard until the next term has found no schedule.
    ring.world
        .network()
        .setRewriter(
            (from, to, envelope) ->
                from.equals(holder)
                        || (envelope.message() instanceof ReplicaMessage.Write
                            && !to.equals(holder))
                    ? null
                    : envelope);
    long deadline = ring.world.wallMillis() + 120_000;
    assertThat(flushAt(leader, deadline)).isInstanceOf(FlushResult.Failed.class);
    pass(2);
    ring.world.network().setRewriter((from, to, envelope) -> envelope);
    ring.heal();
    assertThat(ring.run(new Command.Get(FlushSchedule.KEY)))
        .isInstanceOf(CommandOutcome.Found.class);

    assertThat(flushAt(leader, deadline)).isEqualTo(new FlushResult.Done());
    pass(130);

    assertThat(ring.get("early")).isEqualTo(GONE);
  }

  @Test
  void flushesAreStoredAndRemovedOnFullStores() {
    set("early");
    ring.cluster.machines().forEach(machine -> machine.disk().setFull(true));
    IntStream.range(0, 50).forEach(i -> ring.run(put("key" + i, "so that every leader hears")));
    assertThat(ring.run(put("one", "more"))).isInstanceOf(CommandOutcome.Full.class);

    flushIn(1);
    pass(2);

    assertThat(ring.get("early")).isEqualTo(GONE);
    assertThat(ring.run(new Command.Get(FlushSchedule.KEY))).isEqualTo(GONE);
  }

  private Machine leader() {
    return ring.cluster.machines().stream()
        .filter(machine -> machine.owns(FlushSchedule.KEY.point()))
        .findAny()
        .orElseThrow();
  }

  private void set(String name) {
    Value item = new Value(Bytes.utf8(name), 0, Value.MEMCACHED, Value.FOREVER);
    assertThat(ring.run(new Command.Update(key(name), item, Condition.ALWAYS)))
        .isInstanceOf(CommandOutcome.Written.class);
  }

  private void flushIn(int seconds) {
    assertThat(flushAt(ring.cluster.serving().get(0), ring.world.wallMillis() + 1000L * seconds))
        .isEqualTo(new FlushResult.Done());
  }

  private FlushResult flushAt(Machine through, long deadline) {
    List<FlushResult> result = new ArrayList<>();
    FlushSchedule.replace(
        (command, done) -> done.accept(ring.run(through, command)),
        ring.world.wallMillis(),
        OptionalLong.of(deadline),
        result::add);
    return result.get(0);
  }

  private void pass(int seconds) {
    ring.world.runFor(Duration.ofSeconds(seconds));
  }
}

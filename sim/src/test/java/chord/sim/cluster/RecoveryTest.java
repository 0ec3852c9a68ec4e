package chord.sim.cluster;

import static chord.sim.cluster.TestRing.put;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.node.Recovery;
import chord.core.port.Event;
import chord.core.replication.Command;
import chord.core.replication.Outcome.NotFound;
import chord.core.replication.Outcome.Unavailable;
import chord.core.replication.Outcome.Written;
import chord.core.replication.Stamp;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecoveryTest {
  private static final int KEYS = 200;

  private final TestRing ring = TestRing.of(1, 5);

  @BeforeEach
  void fill() {
    ring.fill(KEYS);
    ring.heal();
  }

  @Test
  void survivorsKeepTheirKeysAndVersionsGoOnGrowing() {
    Stamp before = ((Written) ring.run(put("key0", "value0"))).version();
    List<Machine> lost = lose(ring.holders("key0").subList(0, 2));
    assertThat(ring.get("key0")).isInstanceOf(Unavailable.class);

    assertThat(((Recovery.Done) recover(lost, false)).ranges()).isNotEmpty();
    assertThat(ring.get("key0")).as("after a dry run").isInstanceOf(Unavailable.class);

    assertThat(recover(lost, true)).isInstanceOf(Recovery.Done.class);
    ring.heal();
    ring.assertFilled(KEYS);
    assertThat(((Written) ring.run(put("key0", "new"))).version().isAfter(before)).isTrue();
  }

  @Test
  void rangeWithNoSurvivorStartsEmpty() {
    List<Machine> lost = lose(ring.holders("key0"));

    assertThat(((Recovery.Done) recover(lost, true)).ranges())
        .anyMatch(
            stuck ->
                stuck.survivors().isEmpty()
                    && stuck.range().contains(TestRing.key("key0").point()));
    ring.heal();
    assertThat(ring.get("key0")).isEqualTo(new NotFound());
  }

  @Test
  void nothingChangesUnlessEveryOtherMemberAnswersAndTheLostOnesDoNot() {
    List<Machine> lost = lose(ring.holders("key0").subList(0, 2));

    assertThat(recover(lost.subList(0, 1), true)).isInstanceOf(Recovery.Interrupted.class);
    assertThat(recover(List.of(ring.machine(1)), true)).isInstanceOf(Recovery.Refused.class);
    assertThat(ring.cluster.count(Event.BAR)).isZero();
  }

  @Test
  void lostNodeThatComesBackServesNothingEvenThroughALaterJoiner() {
    List<Machine> lost = lose(ring.holders("key0").subList(0, 2));
    recover(lost, true);
    ring.grow(1);
    ring.heal();
    ring.run(put("key0", "new"));

    List<String> joiner = List.of(ring.machine(3).address());
    lost.forEach(machine -> machine.start(ring.settings, joiner));
    ring.await(() -> lost.stream().allMatch(machine -> machine.node() != null));

    assertThat(ring.run(lost.get(0), new Command.Get(TestRing.key("key0"))))
        .isInstanceOf(Unavailable.class);
    assertThat(ring.cluster.count(Event.OUTCAST)).isEqualTo(2);
    assertThat(ring.get("key0")).isEqualTo("new");
    ring.heal();
  }

  private List<Machine> lose(List<Machine> machines) {
    for (Machine machine : machines) {
      machine.crash(Host.Crash.PROCESS);
      ring.cluster.remove(machine);
    }
    ring.world.runFor(Duration.ofSeconds(15));
    return machines;
  }

  private Recovery.Result recover(List<Machine> lost, boolean confirmed) {
    List<Recovery.Result> result = new ArrayList<>();
    List<String> names = lost.stream().map(Machine::address).toList();
    ring.machine(0).call(node -> node.recover(names, confirmed, result::add));
    ring.await(() -> !result.isEmpty());
    return result.get(0);
  }
}

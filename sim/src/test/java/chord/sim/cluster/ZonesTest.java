package chord.sim.cluster;

import static chord.sim.cluster.TestRing.put;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Location;
import chord.core.port.Event;
import chord.core.replication.CommandOutcome.Written;
import chord.sim.world.Host.Crash;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies are spread over zones and machines, and stay so as nodes come, go and are relabelled. */
class ZonesTest {
  private static final int KEYS = 30;
  private static final String SIX = "a1 a2 b3 b4 c5 c6";

  @Test
  void lostZoneLosesNoKeyAndGetsItsCopiesBack() {
    TestRing ring = ring(SIX);
    assertCanLose(ring, "any one zone");
    List<Machine> zone = List.of(ring.machine(4), ring.machine(5));

    zone.forEach(machine -> machine.crash(Crash.MACHINE));
    assertCanLose(ring, "nothing");
    ring.assertFilled(KEYS);
    ring.await(() -> ring.cluster.health().isHealthy());
    assertCanLose(ring, "any one machine");

    zone.forEach(machine -> machine.start(ring.settings, List.of()));
    ring.heal();
    assertCanLose(ring, "any one zone");
    ring.assertFilled(KEYS);
    long moves = ring.cluster.count(Event.MOVE);
    ring.world.runFor(ofSeconds(30));
    assertThat(ring.cluster.count(Event.MOVE)).isEqualTo(moves);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2, 4})
  void zoneThatIsBackSoonMovesNoCopy(int first) {
    TestRing ring = ring(SIX);
    long moves = ring.cluster.count(Event.MOVE);
    List<Machine> zone = List.of(ring.machine(first), ring.machine(first + 1));

    zone.forEach(machine -> machine.crash(Crash.MACHINE));
    ring.world.runFor(ofSeconds(4));
    zone.forEach(machine -> machine.start(ring.settings, List.of()));
    ring.heal();

    assertThat(ring.cluster.count(Event.MOVE)).isEqualTo(moves);
  }

  @Test
  void ringCanLoseAZoneAtEveryMomentOfAJoinAndALeave() {
    TestRing ring = ring(SIX + " a7 b8 a9", Settings.builder().positions(4).successors(2));
    ring.cluster.addListener(
        (machine, event, subject) -> {
          if (event == Event.MOVE) {
            assertThat(ring.cluster.health().tolerance().zone()).as("after %s", subject).isTrue();
          }
        });
    long moves = ring.cluster.count(Event.MOVE);

    add(ring, "b0");
    ring.heal();
    ring.leave(ring.machine(4));
    ring.heal();

    assertThat(ring.cluster.count(Event.MOVE)).isGreaterThan(moves);
  }

  @Test
  void shortSuccessorListsReachAZoneOfOneNode() {
    TestRing ring =
        ring("a1 a2 a3 a4 a5 a6 a7 a8 b9 c0", Settings.builder().positions(2).successors(1));

    assertCanLose(ring, "any one zone");
    assertThat(ring.machine(9).records()).hasSameSizeAs(ring.machine(8).records()).hasSize(KEYS);
    assertThat(ring.cluster.serving())
        .flatMap(machine -> machine.node().report().vnodes())
        .allSatisfy(vnode -> assertThat(vnode.nodes()).hasSizeLessThanOrEqualTo(6));
  }

  @Test
  void rollingRestartWithZonesMovesTheCopiesAndFailsNoRequest() {
    TestRing ring = ring("-1 -2 -3 -4 -5 -6");
    assertCanLose(ring, "any one machine");

    for (int i = 0; i < 6; i++) {
      Machine machine = ring.machine(i);
      machine.locate(location(SIX.split(" ", -1)[i]));
      machine.stop(() -> machine.start(ring.settings, List.of()));
      do {
        assertThat(ring.run(put("key0", "value0"))).isInstanceOf(Written.class);
        ring.assertFilled(KEYS);
      } while (!machine.isServing() || !ring.cluster.health().isHealthy());
    }

    ring.heal();
    assertCanLose(ring, "any one zone");
  }

  @Test
  void ringSaysWhenItsMachinesAreTooFew() {
    TestRing ring = ring("-1 -1 -2 -2");
    assertCanLose(ring, "any one node");

    add(ring, "-3");
    ring.heal();
    assertCanLose(ring, "any one machine");
  }

  @Test
  void nodesOfOneMachineCannotOutvoteTwoOtherClocks() {
    TestRing ring = ring("-1 -1 -1 -1 -2 -3");
    List<Machine> wrong = ring.cluster.machines().subList(0, 4);
    long now = ring.world.wallMillis();

    wrong.forEach(machine -> machine.host().skewWallClock(ofDays(30)));
    ring.world.runFor(ofSeconds(30));
    assertClocksSay(ring.cluster.machines(), now);

    Stream.of(4, 5).forEach(other -> ring.machine(other).crash(Crash.MACHINE));
    ring.world.runFor(ofSeconds(30));
    assertClocksSay(wrong, now);
  }

  private static void assertClocksSay(List<Machine> machines, long aMomentAgo) {
    for (Machine machine : machines) {
      assertThat(machine.node().clock().now().orElseThrow())
          .isBetween(aMomentAgo, aMomentAgo + ofMinutes(2).toMillis());
    }
  }

  private static void assertCanLose(TestRing ring, String what) {
    assertThat(ring.survey().tolerance().summary()).isEqualTo(what);
  }

  private static TestRing ring(String nodes) {
    return ring(nodes, Settings.builder().positions(4));
  }

  /** Each word is a node: its zone, or "-" for none, and its machine. */
  private static TestRing ring(String nodes, Settings.Builder settings) {
    TestRing ring = new TestRing(1, 3, settings);
    Stream.of(nodes.split(" ", -1)).forEach(node -> add(ring, node));
    ring.heal();
    ring.fill(KEYS);
    ring.heal();
    return ring;
  }

  private static void add(TestRing ring, String node) {
    List<String> seeds = ring.cluster.addresses();
    Machine machine = ring.cluster.add();
    machine.locate(location(node));
    machine.start(ring.settings, seeds);
  }

  private static Location location(String node) {
    return new Location(node.substring(0, 1).replace("-", ""), node.substring(1));
  }
}

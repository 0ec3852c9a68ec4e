package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Location;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.replication.CommandOutcome;
import chord.core.replication.ReplicaMessage.Prepare;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailoverTest {
  private static final Duration DEADLINE = Duration.ofMillis(100);

  @ParameterizedTest
  @ValueSource(ints = {3, 20})
  void neighboursOfASilentOwnerWaitForItSideBySide(int nodes) {
    for (long seed = 1; seed <= 10; seed++) {
      assertThat(gap(TestRing.of(seed, nodes)))
          .as("seed %d", seed)
          .isBetween(Duration.ofSeconds(1), Duration.ofMillis(1_500));
    }
  }

  @Test
  void copiesInDistantZonesWaitForItSideBySideToo() {
    // With seeds 1 and 15, the new owner starts from an old group, and asks a former member.
    for (long seed : List.of(1, 2, 15)) {
      TestRing ring = new TestRing(seed, 3, Settings.builder().positions(4));
      ring.cluster.onAdd(
          machine ->
              machine.locate(
                  new Location("zone" + Math.min(3, ring.cluster.machines().size()), "")));
      ring.grow(12);
      ring.heal();
      assertThat(gap(ring))
          .as("seed %d", seed)
          .isBetween(Duration.ofSeconds(1), Duration.ofMillis(1_500));
    }
  }

  @Test
  void returnOfAMissingMemberCutsALongWaitShort() {
    for (long seed = 1; seed <= 10; seed++) {
      TestRing ring = TestRing.of(seed, 3);
      ring.machine(1).crash(Host.Crash.PROCESS);
      ring.machine(2).crash(Host.Crash.PROCESS);
      ring.world.runFor(Duration.ofMinutes(1));
      ring.restart(ring.machine(1));
      Duration back = Duration.ofNanos(ring.world.nanoTime());

      ring.fill(20);

      assertThat(Duration.ofNanos(ring.world.nanoTime()).minus(back))
          .as("seed %d", seed)
          .isLessThan(Duration.ofMillis(500));
    }
  }

  @Test
  void rangesAreMergedOnlyOnceTheirSilentMemberHasBeenReplaced() {
    TestRing ring = TestRing.of(1, 4);
    Machine dead = ring.machine(0);
    RangeMap<Boolean> ofDead = new RangeMap<>();
    dead.node().report().led().forEach(led -> ofDead.put(led.range(), true));
    List<Range> prepared = new ArrayList<>();
    ring.world
        .network()
        .addObserver(
            (from, to, envelope) -> {
              if (envelope.message() instanceof Prepare prepare) {
                prepared.add(prepare.range());
              }
            });

    dead.crash(Host.Crash.PROCESS);
    ring.world.runFor(ring.settings.repairAfter().dividedBy(2));
    assertThat(prepared).isNotEmpty().allMatch(range -> ofDead.gaps(range).isEmpty());

    ring.world.runFor(ring.settings.repairAfter());
    assertThat(prepared).anyMatch(range -> !ofDead.gaps(range).isEmpty());
  }

  /** From the death of the key's owner, without a word, until a put succeeds. */
  private static Duration gap(TestRing ring) {
    ring.world.runFor(Duration.ofMillis(ring.world.forkRandom().nextInt(30_000, 40_000)));
    List<Machine> others = new ArrayList<>(ring.cluster.serving());
    Machine owner =
        others.stream().filter(m -> m.owns(TestRing.key("k").point())).findAny().orElseThrow();
    others.remove(owner);
    Machine through = others.get(0);
    assertThat(ring.run(through, TestRing.put("k", "v")))
        .isInstanceOf(CommandOutcome.Written.class);
    Duration died = Duration.ofNanos(ring.world.nanoTime());
    owner.crash(Host.Crash.MACHINE);
    List<CommandOutcome> outcomes = new ArrayList<>();
    while (outcomes.stream().noneMatch(CommandOutcome.Written.class::isInstance)) {
      outcomes.clear();
      through.call(node -> node.execute(TestRing.put("k", "w"), DEADLINE, outcomes::add));
      ring.await(() -> !outcomes.isEmpty());
    }
    return Duration.ofNanos(ring.world.nanoTime()).minus(died);
  }
}

package chord.sim.cluster;

import static chord.sim.cluster.TestRing.key;
import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.replication.Command.Get;
import chord.core.replication.Command.Update;
import chord.core.replication.Condition;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.sim.world.Latency;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Work that must go on while leaders with clients have a long queue of moves. */
class LongRebalanceTest {
  private static final int KEYS = 3_000;

  private final TestRing ring = new TestRing(1, 3, settings(16));
  private Machine heavy;
  private Machine light;

  /** Pages of one record and a slow network stand in for a large store. */
  private static Settings.Builder settings(int positions) {
    return Settings.builder().positions(positions).pageRecords(1);
  }

  @BeforeEach
  void startRingWithClients() {
    ring.grow(5);
    ring.heal();
    heavy = ring.machine(3);
    light = ring.cluster.add();
    light.start(settings(1).build(), ring.cluster.addresses().subList(0, 1));
    ring.await(() -> ring.cluster.serving().contains(light));
    ring.heal();
    ring.fill(KEYS);
    ring.world.network().setLatency(Latency.uniform(Duration.ofMillis(60), Duration.ofMillis(120)));
    ring.world.atRandom(
        100,
        () -> {
          Get get = new Get(key("key" + ring.world.nanoTime() % KEYS));
          ring.machine(0).call(node -> node.execute(get, TestRing.TIMEOUT, any -> {}));
        });
    ring.world.runFor(Duration.ofSeconds(2));
  }

  @Test
  void secondNodeToLeaveSeesProgressFromTheStart() {
    heavy.leave();
    ring.world.runFor(Duration.ofSeconds(3));
    light.leave();

    while (ring.cluster.machines().contains(light)) {
      long before = light.node().handoverProgress();
      assertThat(
              ring.world.runUntil(
                  () -> light.node() == null || light.node().handoverProgress() > before,
                  Duration.ofSeconds(5)))
          .isTrue();
    }
  }

  @Test
  void valuesExpireInTheRangesThatStay() {
    List<String> staying =
        IntStream.range(0, 20)
            .mapToObj(i -> "key" + i)
            .filter(name -> !ring.holders(name).contains(heavy))
            .toList();
    Value brief = new Value(Bytes.EMPTY, 0, 0, Ttl.ofMillis(1));
    heavy.leave();
    staying.forEach(name -> ring.run(new Update(key(name), brief, Condition.ALWAYS)));

    ring.world.runFor(Duration.ofSeconds(20));

    assertThat(staying).isNotEmpty().allMatch(name -> ring.holders(name).isEmpty());
    assertThat(ring.cluster.machines()).as("the leave is not over").contains(heavy);
  }
}

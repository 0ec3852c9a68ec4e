package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.core.replication.ReplicaMessage.Read;
import chord.sim.world.Host;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.random.RandomGenerator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GivingWayTest {
  private static final int KEYS = 3_000;
  private final TestRing ring = new TestRing(1, 3, Settings.builder().positions(1));
  private final Map<Long, Integer> readsAtOnce = new HashMap<>();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void repairFloodsItsMembersOnlyWhileNoClientIsWaiting(boolean clients) {
    ring.grow(3);
    ring.heal();
    ring.machine(2).crash(Host.Crash.PROCESS);
    ring.world.runFor(Duration.ofSeconds(5));
    ring.fill(KEYS);
    ring.world.runFor(Duration.ofSeconds(5));
    String member = ring.machine(0).address();
    ring.world
        .network()
        .addObserver(
            (from, to, sent) -> {
              if (sent.message() instanceof Read && to.equals(member)) {
                readsAtOnce.merge(ring.world.nanoTime(), 1, Integer::sum);
              }
            });
    if (clients) {
      RandomGenerator random = ring.world.forkRandom();
      ring.world.atRandom(
          2_000,
          () ->
              ring.machine(1)
                  .call(
                      node ->
                          node.execute(
                              TestRing.put("busy" + random.nextInt(500), "v"),
                              TestRing.TIMEOUT,
                              any -> {})));
    }

    ring.restart(ring.machine(2));
    ring.world.runFor(Duration.ofSeconds(3));

    assertThat(readsAtOnce.values().stream().mapToInt(n -> n).sum()).isGreaterThan(KEYS / 10);
    // A simulated disk never queues, so the window grows for as long as the repair lasts.
    assertThat(Collections.max(readsAtOnce.values()) >= ring.settings.pageRecords())
        .isEqualTo(!clients);
  }
}

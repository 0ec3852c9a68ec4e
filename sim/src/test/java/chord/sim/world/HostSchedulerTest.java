package chord.sim.world;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.port.Scheduler;
import chord.core.port.SchedulerContract;
import java.time.Duration;
import java.util.function.BooleanSupplier;

class HostSchedulerTest extends SchedulerContract {
  private final World world = new World(1, Latency.constant(Duration.ofMillis(1)));
  private final Host host = world.start("a");

  @Override
  protected Scheduler scheduler() {
    return host;
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    assertThat(world.runUntil(condition, Duration.ofSeconds(1))).isTrue();
  }
}

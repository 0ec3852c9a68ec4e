package chord.sim.world;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.port.Store;
import chord.core.port.StoreContract;
import java.time.Duration;
import java.util.function.BooleanSupplier;

class DiskContractTest extends StoreContract {
  private final World world = new World(1, Latency.constant(Duration.ofMillis(1)));
  private final Store store = new Disk(world, Duration.ofMillis(5)).open(world.start("a"));

  @Override
  protected Store store() {
    return store;
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    assertThat(world.runUntil(condition, Duration.ofMinutes(1))).isTrue();
  }
}

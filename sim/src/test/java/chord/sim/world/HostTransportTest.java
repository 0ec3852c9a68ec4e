package chord.sim.world;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.port.Station;
import chord.core.port.TransportContract;
import java.time.Duration;
import java.util.function.BooleanSupplier;

class HostTransportTest extends TransportContract {
  private final World world = new World(1, Latency.constant(Duration.ofMillis(1)));
  private int addresses;

  @Override
  protected String freeAddress() {
    return "host-" + addresses++;
  }

  @Override
  protected Station start(String address) {
    Host host = world.start(address);
    return new Station(address, host, host, () -> host.crash(Host.Crash.PROCESS));
  }

  @Override
  protected void runUntil(BooleanSupplier condition) {
    assertThat(world.runUntil(condition, Duration.ofSeconds(1))).isTrue();
  }
}

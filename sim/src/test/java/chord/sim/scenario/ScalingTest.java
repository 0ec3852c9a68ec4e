package chord.sim.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.Settings;
import chord.sim.report.Sheet;
import java.util.List;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ScalingTest {
  @Test
  void warmRequestsCostAHopAndOneRoundWhileOnlyLookupsGrowWithTheRing() {
    Sheet sheet =
        Scaling.measure(List.of(10, 100), Settings.builder().positions(1).build(), 1, () -> {});

    // Three calls: to the owner, and from there to the two other copies.
    assertThat(DoubleStream.of(sheet.values(Scaling.PUT))).allMatch(cost -> cost > 5 && cost < 6.5);
    // The owner reads its own copy, and has one other confirm that it leads; now and then both.
    assertThat(DoubleStream.of(sheet.values(Scaling.GET)))
        .allMatch(cost -> cost > 3.5 && cost < 5.5);
    assertThat(sheet.values(Scaling.COLD_PUT)[1]).isGreaterThan(sheet.values(Scaling.COLD_PUT)[0]);
    assertThat(sheet.values(Scaling.IDLE)[1]).isLessThan(2 * sheet.values(Scaling.IDLE)[0]);
  }
}

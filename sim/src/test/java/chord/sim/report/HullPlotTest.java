package chord.sim.report;

import static org.assertj.core.api.Assertions.assertThat;

import chord.sim.report.HullPlot.Dot;
import java.util.List;
import org.junit.jupiter.api.Test;

class HullPlotTest {
  @Test
  void hullLeavesOutDotsAboveItAndThoseThatCostMoreForNothing() {
    List<Dot> dots =
        List.of(new Dot(9, 2), new Dot(2, 8), new Dot(1, 9), new Dot(3, 3), new Dot(7, 1));
    assertThat(HullPlot.lowerHull(dots))
        .containsExactly(new Dot(1, 9), new Dot(3, 3), new Dot(7, 1));
  }
}

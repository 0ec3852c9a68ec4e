package chord.sim.overlay.tapestry;

import static chord.sim.overlay.prefix.Overlays.sample;
import static org.assertj.core.api.Assertions.assertThat;

import chord.sim.overlay.Overlay;
import chord.sim.overlay.ProtocolOverlay;
import chord.sim.overlay.prefix.Overlays;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

class TapestryTest {
  @Test
  void simultaneousInsertionsLeaveNoHoleForUpkeepToFill() {
    ProtocolOverlay<TapestryNode> tapestry = Overlays.joined(withoutUpkeep(4, 1), 10);
    for (int newcomer = 0; newcomer < 150; newcomer++) {
      tapestry.join();
    }
    tapestry.world().runFor(Duration.ofSeconds(30));

    assertThat(tapestry.size()).isEqualTo(160);
    assertThat(tapestry.settle(Duration.ZERO)).isTrue();
  }

  @Test
  void nodesThatJoinOneByOneEndUpWithTheirNearestNeighbour() {
    ProtocolOverlay<TapestryNode> tapestry = Overlays.inSpace(withoutUpkeep(2, 1), 1);
    while (tapestry.size() < 200) {
      tapestry.growTo(tapestry.size() + 1, () -> {});
    }
    List<TapestryNode> nodes = tapestry.members();
    assertThat(
            nodes.stream().filter(node -> !node.table.entries().contains(nearestTo(node, nodes))))
        .hasSizeLessThan(5);
  }

  @Test
  void backupsCarryRoutesPastDeadPrimaries() {
    assertThat(4 * wrongWithAFifthDead(3)).isLessThan(wrongWithAFifthDead(1));
  }

  private static TapestryNode nearestTo(TapestryNode node, List<TapestryNode> nodes) {
    return Collections.min(
        nodes.stream().filter(other -> !other.equals(node)).toList(),
        Comparator.comparingLong(node::distanceTo));
  }

  private static int wrongWithAFifthDead(int slotSize) {
    Overlay tapestry = Overlays.computed(withoutUpkeep(4, slotSize), 300);
    tapestry.freezeAndFail(60);
    return sample(tapestry).wrong();
  }

  private static Tapestry withoutUpkeep(int digitBits, int slotSize) {
    return new Tapestry(new Tapestry.Parameters(digitBits, slotSize, true, Duration.ofDays(365)));
  }
}

package chord.sim.overlay.pastry;

import static chord.sim.overlay.prefix.Overlays.sample;
import static org.assertj.core.api.Assertions.assertThat;

import chord.sim.overlay.Overlay;
import chord.sim.overlay.ProtocolOverlay;
import chord.sim.overlay.prefix.Overlays;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PastryTest {
  @Test
  void leafSetsFindEveryOwnerPastDeadNodesWithoutRepair() {
    Overlay pastry = Overlays.computed(new Pastry(Pastry.Parameters.DEFAULT), 300);
    pastry.freezeAndFail(60);
    Overlays.assertFindsEveryOwner(pastry);
  }

  @Test
  void deadEntriesAreReplacedOnceLookupsHaveMetThem() {
    ProtocolOverlay<PastryNode> pastry = Overlays.computed(pastry(true), 200);
    pastry.resume();
    Overlays.crash(pastry, 40);

    for (int round = 0; round < 5; round++) {
      sample(pastry);
    }

    assertThat(sample(pastry).meanTimeouts()).isLessThan(0.05);
    assertThat(pastry.members()).allMatch(node -> node.routingTable.level(0).size() == 3);
  }

  @Test
  void joinsChooseNearEntries() {
    double near = sample(Overlays.inSpace(pastry(true), 200)).medianStretch();
    double random = sample(Overlays.inSpace(pastry(false), 200)).medianStretch();
    assertThat(near).isLessThan(0.75 * random);
  }

  private static Pastry pastry(boolean proximity) {
    return new Pastry(new Pastry.Parameters(2, 4, 8, proximity, Duration.ofSeconds(30)));
  }
}

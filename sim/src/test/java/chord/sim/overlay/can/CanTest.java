package chord.sim.overlay.can;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.ProtocolOverlay;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CanTest {
  @Test
  void zonesAbutAcrossTheEdgeOfTheTorusButNotAtACorner() {
    Torus torus = new Torus(2);
    assertThat(torus.touch(cell(0, 0), cell(1, 0))).isTrue();
    assertThat(torus.touch(cell(0, 2), cell(3, 2))).isTrue();
    assertThat(torus.touch(cell(0, 0), cell(2, 0))).isFalse();
    assertThat(torus.touch(cell(0, 0), cell(1, 1))).isFalse();
    assertThat(torus.distance(List.of(cell(2, 1)), cell(1, 1).first())).isEqualTo(0.25);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 5})
  void survivorsTakeOverEveryZoneAfterAThirdHaveDied(int dimensions) {
    ProtocolOverlay<CanNode> can = can(dimensions, false);
    can.growTo(120, () -> {});
    for (int dead = 0; dead < 40; dead++) {
      can.crash();
    }

    assertThat(can.settle(Duration.ofMinutes(10))).isTrue();

    assertThat(can.members().stream().mapToDouble(node -> node.claim().volume()).sum())
        .isEqualTo(1);
    LookupStats stats = LookupSample.of(can, Mode.RECURSIVE, 300);
    assertThat(stats.wrong() + stats.failed() + stats.meanTimeouts()).isZero();
  }

  @Test
  void zoneThatTwoNodesHaveTakenGoesToOne() {
    ProtocolOverlay<CanNode> can = can(2, false);
    can.growTo(20, () -> {});
    for (CanNode thief : can.members().subList(0, 4)) {
      thief.takeOver(thief.neighbours().claims().get(0).zones(), List.of());
    }

    assertThat(can.settle(Duration.ofMinutes(10))).isTrue();

    assertThat(can.members().stream().mapToDouble(node -> node.claim().volume()).sum())
        .isEqualTo(1);
    LookupStats stats = LookupSample.of(can, Mode.ITERATIVE, 200);
    assertThat(stats.wrong() + stats.failed()).isZero();
  }

  @Test
  void keyInADeadZoneFailsWhileTablesAreFrozen() {
    ProtocolOverlay<CanNode> can = can(4, true);
    can.assumeConverged(256, () -> {});
    can.freezeAndFail(64);
    LookupStats stats = LookupSample.of(can, Mode.ITERATIVE, 400);
    assertThat(stats.wrong()).isZero();
    assertThat(stats.failed()).isCloseTo(100, withinPercentage(30));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4})
  void evenZonesGiveThePapersPathLength(int dimensions) {
    ProtocolOverlay<CanNode> can = can(dimensions, true);
    can.assumeConverged(1024, () -> {});
    double steps = LookupSample.of(can, Mode.RECURSIVE, 300).meanHops() + 1;
    assertThat(steps)
        .isCloseTo(dimensions / 4.0 * Math.pow(1024, 1.0 / dimensions), withinPercentage(15));
  }

  private static ProtocolOverlay<CanNode> can(int dimensions, boolean evenSplits) {
    return new ProtocolOverlay<>(
        new World(1, Latency.exponential(Duration.ofMillis(50))),
        new Can(new Can.Parameters(dimensions, evenSplits, false, true, Duration.ofSeconds(30))));
  }

  /** A square of a four by four grid. */
  private static Zone cell(long x, long y) {
    return new Zone(((x & 2) << 62) | ((y & 2) << 61) | ((x & 1) << 61) | ((y & 1) << 60), 4);
  }
}

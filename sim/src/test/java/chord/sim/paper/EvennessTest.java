package chord.sim.paper;

import static org.assertj.core.api.Assertions.assertThat;

import chord.sim.paper.Evenness.Joining;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EvennessTest {
  private static final int FULLEST = 0;
  private static final int DOUBLE_WEIGHT = 2;
  private static final int MOST_COPIES = 3;

  @Test
  void joinersShareTheRingOutByWeight() {
    Evenness evenness = new Evenness(60, 16, 0, 1);
    double[] chosen = evenness.measure(Joining.WEIGHTED, () -> {});

    assertThat(chosen[FULLEST]).isBetween(1.0, 1.2);
    assertThat(chosen[DOUBLE_WEIGHT]).isBetween(1.9, 2.1);
    assertThat(evenness.measure(Joining.RANDOM, () -> {})[FULLEST]).isGreaterThan(1.4);
  }

  @ParameterizedTest
  @CsvSource({"6, AT_ONCE, 1.05", "6, BY_ZONE, 1.05", "30, IN_TURN, 1.15"})
  void nodesOfAZoneHoldEvenSharesOfTheCopies(int nodes, Joining joining, double most) {
    double[] row = new Evenness(nodes, 16, 3, 1).measure(joining, () -> {});
    assertThat(row[MOST_COPIES]).isBetween(1.0, most);
    assertThat(row[FULLEST]).isBetween(1.0, 1.2);
  }

  @ParameterizedTest
  @CsvSource({"3,1", "3,2", "5,1", "5,2", "5,3", "12,1"})
  void smallRingIsEvenThoughItsNodesStartTogether(int nodes, long seed) {
    double[] row = new Evenness(nodes, 16, 0, seed).measure(Joining.AT_ONCE, () -> {});
    assertThat(row[FULLEST]).isLessThan(1.1);
    assertThat(row[MOST_COPIES]).isLessThan(1.1);
  }
}

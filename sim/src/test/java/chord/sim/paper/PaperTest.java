package chord.sim.paper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import chord.sim.report.Column;
import chord.sim.report.Sheet;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

/** The hardest row of each experiment. */
class PaperTest {
  @Test
  void twentyPositionsEvenOutTheLoad() {
    ToDoubleFunction<Column> row = lastRow(new LoadBalance(1));
    assertThat(row.applyAsDouble(LoadBalance.P1)).isCloseTo(0.5, within(0.1));
    assertThat(row.applyAsDouble(LoadBalance.P99)).isCloseTo(1.6, within(0.1));
  }

  @Test
  void joinMovesOnlyTheNewcomersShare() {
    ToDoubleFunction<Column> row = lastRow(new KeyMovement(10));
    assertThat(row.applyAsDouble(KeyMovement.RING))
        .isCloseTo(row.applyAsDouble(KeyMovement.RING_EXPECTED), withinPercentage(25));
    assertThat(row.applyAsDouble(KeyMovement.MODULO))
        .isCloseTo(row.applyAsDouble(KeyMovement.MODULO_EXPECTED), within(0.1));
  }

  @Test
  void pathIsHalfTheLogarithm() {
    ToDoubleFunction<Column> row = lastRow(new PathLength(2000));
    assertThat(row.applyAsDouble(PathLength.HOPS))
        .isCloseTo(row.applyAsDouble(PathLength.PAPER), withinPercentage(10));
  }

  @Test
  void everyLookupIsRightWithHalfTheNodesDead() {
    ToDoubleFunction<Column> row = lastRow(new Failures(10_000));
    assertThat(row.applyAsDouble(Failures.WRONG) + row.applyAsDouble(Failures.FAILED)).isZero();
    assertThat(row.applyAsDouble(Failures.HOPS))
        .isCloseTo(row.applyAsDouble(Failures.PAPER_HOPS), withinPercentage(10));
  }

  @Test
  void lookupsRarelyFailUnderChurn() {
    ToDoubleFunction<Column> row = lastRow(new Churn(700));
    assertThat(row.applyAsDouble(Churn.TIMEOUTS)).isPositive();
    assertThat(row.applyAsDouble(Churn.MISSES)).isLessThanOrEqualTo(15);
  }

  @Test
  void sixteenCandidatesBringStretchBelowTwo() {
    assertThat(lastRow(new Stretch(1 << 12, 2000)).applyAsDouble(Stretch.RECURSIVE))
        .isBetween(1.0, 2.0);
  }

  private static ToDoubleFunction<Column> lastRow(Experiment experiment) {
    Sheet sheet = experiment.describe().sheet();
    sheet.add(experiment.measure(experiment.rows() - 1, 1));
    return column -> sheet.values(column)[0];
  }
}

package chord.sim.paper;

import chord.core.ring.state.LookupResult;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.report.Column;
import chord.sim.report.Plot;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import chord.sim.routing.RoutingRing;
import java.util.List;

/** Table II: lookups after many nodes have failed at once, with nothing repaired. */
record Failures(int lookups) implements Experiment {
  private static final int NODES = 1000;
  private static final int SUCCESSORS = 20;
  private static final double[] PUBLISHED_HOPS = {3.84, 4.03, 4.22, 4.44, 4.69, 5.09};
  private static final double[] PUBLISHED_TIMEOUTS = {0, 0.60, 1.17, 2.02, 3.23, 5.10};

  private static final Column FRACTION = new Column("failed_fraction", "Fraction dead", 1);
  static final Column HOPS = new Column("mean_hops", "Hops", 2);
  static final Column PAPER_HOPS = new Column("paper_hops", "Paper", 2);
  private static final Column TIMEOUTS = new Column("mean_timeouts", "Timeouts", 2);
  private static final Column PAPER_TIMEOUTS = new Column("paper_timeouts", "Paper", 2);
  static final Column WRONG = new Column("wrong", "Wrong", 0);
  static final Column FAILED = new Column("failed", "Failed", 0);

  @Override
  public int rows() {
    return PUBLISHED_HOPS.length;
  }

  @Override
  public double[] measure(int row, long seed) {
    RoutingRing ring = RoutingRing.asInThePaper(seed, 1, SUCCESSORS);
    ring.growTo(NODES, () -> {});
    ring.freezeAndFail(NODES * row / 10);
    LookupStats stats = ring.sample(LookupResult.Mode.ITERATIVE, lookups, LookupSample.BRISK);
    return new double[] {
      row / 10.0,
      stats.meanHops(),
      PUBLISHED_HOPS[row],
      stats.meanTimeouts(),
      PUBLISHED_TIMEOUTS[row],
      stats.wrong(),
      stats.failed()
    };
  }

  @Override
  public Section describe() {
    return new Section(
        "failures",
        "Table II: simultaneous failures",
        "1,000 nodes with 20 successors each, built by joins. Then stabilization stops, nodes die,"
            + " and their entries stay in every table. "
            + lookups
            + " lookups for each row. In the paper none is wrong and none fails.",
        new Sheet(FRACTION, HOPS, PAPER_HOPS, TIMEOUTS, PAPER_TIMEOUTS, WRONG, FAILED),
        List.of(
            new Plot("failures", FRACTION, "Mean per lookup")
                .line(HOPS, "hops")
                .reference(PAPER_HOPS, "hops, paper")
                .line(TIMEOUTS, "timeouts")
                .reference(PAPER_TIMEOUTS, "timeouts, paper")));
  }
}

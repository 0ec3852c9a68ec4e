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

/** Hops against the size of the ring, by fingers alone and with the help of a successor list. */
record PathLength(int lookups) implements Experiment {
  private static final int SMALLEST_POWER = 3;
  private static final int LARGEST_POWER = 14;
  private static final int SUCCESSORS_POWER = 3;

  private static final Column NODES = new Column("nodes", "Nodes", 0);
  static final Column HOPS = new Column("mean_hops", "Hops, r = 1", 2);
  static final Column PAPER = new Column("paper_hops", "Paper", 2);
  private static final Column P99 = new Column("p99_hops", "99th percentile", 0);
  private static final Column LIST_HOPS = new Column("mean_hops_r8", "Hops, r = 8", 2);
  private static final Column LIST_PAPER = new Column("paper_hops_r8", "Paper", 2);

  @Override
  public int rows() {
    return LARGEST_POWER - SMALLEST_POWER + 1;
  }

  @Override
  public double[] measure(int row, long seed) {
    int power = SMALLEST_POWER + row;
    LookupStats plain = sample(1 << power, 1, seed);
    LookupStats withList = sample(1 << power, 1 << SUCCESSORS_POWER, seed);
    return new double[] {
      1 << power,
      plain.meanHops(),
      power / 2.0,
      (double) plain.p99Hops(),
      withList.meanHops(),
      (power - SUCCESSORS_POWER) / 2.0 + 1
    };
  }

  private LookupStats sample(int nodes, int successors, long seed) {
    RoutingRing ring = RoutingRing.asInThePaper(seed, 1, successors);
    ring.assumeConverged(nodes, () -> {});
    return ring.sample(LookupResult.Mode.ITERATIVE, lookups, LookupSample.BRISK);
  }

  @Override
  public Section describe() {
    return new Section(
        "path-length",
        "Path length, with r nodes in a successor list",
        lookups
            + " lookups on each ring, whose tables are computed directly. The paper's figures are"
            + " its formulas: ½·log₂N by fingers alone, and ½·log₂N − ½·log₂r + 1 with the list.",
        new Sheet(NODES, HOPS, PAPER, P99, LIST_HOPS, LIST_PAPER),
        List.of(
            new Plot("path-length", NODES, "Mean hops")
                .logarithmic(2)
                .line(HOPS, "r = 1")
                .reference(PAPER, "paper, r = 1")
                .line(LIST_HOPS, "r = 8")
                .reference(LIST_PAPER, "paper, r = 8")));
  }
}

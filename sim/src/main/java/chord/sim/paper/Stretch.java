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
import java.util.Locale;

/** Table IV: how much longer a lookup takes than a direct round trip, with near fingers. */
record Stretch(int nodes, int lookups) implements Experiment {
  private static final double[] PUBLISHED_RECURSIVE = {4.5, 3.5, 2.7, 2.1, 1.7};
  private static final double[] PUBLISHED_ITERATIVE = {7.8, 7.2, 6.1, 4.7, 3.4};

  private static final Column CANDIDATES = new Column("candidates", "Candidates", 0);
  static final Column RECURSIVE = new Column("recursive_stretch", "Recursive", 2);
  private static final Column PAPER_RECURSIVE = new Column("paper_recursive_stretch", "Paper", 1);
  private static final Column ITERATIVE = new Column("iterative_stretch", "Iterative", 2);
  private static final Column PAPER_ITERATIVE = new Column("paper_iterative_stretch", "Paper", 1);
  private static final Column HOPS = new Column("mean_hops", "Hops", 2);

  @Override
  public int rows() {
    return PUBLISHED_RECURSIVE.length;
  }

  @Override
  public double[] measure(int row, long seed) {
    int candidates = 1 << row;
    RoutingRing ring =
        RoutingRing.inSpace(
            seed, RoutingRing.paperSettings(1, candidates).fingerCandidates(candidates).build());
    ring.assumeConverged(nodes, () -> {});
    LookupStats recursive = ring.sample(LookupResult.Mode.RECURSIVE, lookups, LookupSample.BRISK);
    return new double[] {
      candidates,
      recursive.medianStretch(),
      PUBLISHED_RECURSIVE[row],
      ring.sample(LookupResult.Mode.ITERATIVE, lookups, LookupSample.BRISK).medianStretch(),
      PUBLISHED_ITERATIVE[row],
      recursive.meanHops()
    };
  }

  @Override
  public Section describe() {
    return new Section(
        "stretch",
        "Table IV: median stretch with near fingers",
        String.format(
            Locale.ROOT,
            "%,d nodes at random in a cube, where delay is distance. Tables are computed directly,"
                + " with as many successors as candidates. Stretch is the time of a lookup over"
                + " the round trip to the owner; each figure is of %,d lookups. Unlike in the"
                + " paper, a lookup ends only when the owner itself has answered.",
            nodes,
            lookups),
        new Sheet(CANDIDATES, RECURSIVE, PAPER_RECURSIVE, ITERATIVE, PAPER_ITERATIVE, HOPS),
        List.of(
            new Plot("stretch", CANDIDATES, "Median stretch")
                .logarithmic(2)
                .line(RECURSIVE, "recursive")
                .reference(PAPER_RECURSIVE, "paper, recursive")
                .line(ITERATIVE, "iterative")
                .reference(PAPER_ITERATIVE, "paper, iterative")));
  }
}

package chord.sim.paper;

import chord.core.ring.state.LookupResult;
import chord.sim.overlay.LookupStats;
import chord.sim.report.Column;
import chord.sim.report.Plot;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import chord.sim.routing.RoutingRing;
import chord.sim.world.World;
import java.time.Duration;
import java.util.List;

/** Table III: lookups while nodes keep joining and leaving. */
record Churn(int lookups) implements Experiment {
  private static final int NODES = 1000;
  private static final int SUCCESSORS = 20;
  private static final double[] PUBLISHED_HOPS = {3.90, 3.83, 3.84, 3.81, 3.83, 3.91, 3.94, 4.06};
  private static final double[] PUBLISHED_TIMEOUTS = {.05, .11, .16, .23, .30, .34, .42, .46};
  private static final double[] PUBLISHED_MISSES = {0, 0, 2, 5, 6, 8, 16, 15};

  private static final Column RATE = new Column("rate", "Joins and leaves per second", 2);
  private static final Column HOPS = new Column("mean_hops", "Hops", 2);
  private static final Column PAPER_HOPS = new Column("paper_hops", "Paper", 2);
  static final Column TIMEOUTS = new Column("mean_timeouts", "Timeouts", 2);
  private static final Column PAPER_TIMEOUTS = new Column("paper_timeouts", "Paper", 2);
  static final Column MISSES = new Column("failed_per_10000", "Failed per 10,000", 0);
  private static final Column PAPER_MISSES = new Column("paper_failed_per_10000", "Paper", 0);

  @Override
  public int rows() {
    return PUBLISHED_HOPS.length;
  }

  @Override
  public double[] measure(int row, long seed) {
    double rate = (row + 1) / 20.0;
    RoutingRing ring = RoutingRing.asInThePaper(seed, 1, SUCCESSORS);
    ring.growTo(NODES, () -> {});
    World world = ring.world();
    world.atRandom(rate, () -> ring.join(() -> {}));
    world.atRandom(rate, () -> ring.leave(ring.randomMember()));
    LookupStats stats = ring.sample(LookupResult.Mode.ITERATIVE, lookups, Duration.ofSeconds(1));
    return new double[] {
      rate,
      stats.meanHops(),
      PUBLISHED_HOPS[row],
      stats.meanTimeouts(),
      PUBLISHED_TIMEOUTS[row],
      10_000.0 * (stats.wrong() + stats.failed()) / lookups,
      PUBLISHED_MISSES[row]
    };
  }

  @Override
  public Section describe() {
    return new Section(
        "churn",
        "Table III: continuous joins and leaves",
        "About 1,000 nodes with 20 successors each, and one lookup a second, "
            + lookups
            + " for each row. A lookup has failed unless it names the true owner of the moment it"
            + " ends. Every 30 s a node stabilizes and refreshes all its fingers, so few entries are"
            + " dead at any time. Unlike in the paper, it also passes a change on to its predecessor"
            + " at once. Expect fewer timeouts and failures.",
        new Sheet(RATE, HOPS, PAPER_HOPS, TIMEOUTS, PAPER_TIMEOUTS, MISSES, PAPER_MISSES),
        List.of(
            new Plot("churn-timeouts", RATE, "Mean timeouts per lookup")
                .line(TIMEOUTS, "measured")
                .reference(PAPER_TIMEOUTS, "paper"),
            new Plot("churn-failed", RATE, "Failed lookups per 10,000")
                .line(MISSES, "measured")
                .reference(PAPER_MISSES, "paper")));
  }
}

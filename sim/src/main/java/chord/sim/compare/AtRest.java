package chord.sim.compare;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.compare.Published.Source;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay;
import chord.sim.report.BarChart;
import chord.sim.report.Column;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import java.util.List;
import java.util.Locale;

/** The five overlays, each built by real joins, and then left alone. */
record AtRest(Scope scope) implements Study {
  private static final Column ENTRIES = new Column("mean_entries", "Entries", 1);
  private static final Column HOPS = new Column("mean_hops", "Hops", 2);
  private static final Column MOST_HOPS = new Column("p99_hops", "99th percentile", 0);
  private static final Column LATENCY = new Column("median_ms", "Median ms", 0);
  private static final Column STRETCH = new Column("median_route_stretch", "Route stretch", 2);
  private static final Column MISSES = new Column("wrong_or_failed", "Wrong or failed", 0);

  /**
   * The one-way delay of a route over the direct one. A recursive lookup is its route and a direct
   * answer, and delays in the cube are the same both ways.
   */
  static double routeStretch(LookupStats recursive) {
    return recursive.medianStretch() == 0 ? Double.NaN : 2 * recursive.medianStretch() - 1;
  }

  @Override
  public int rows() {
    return Contender.ALL.size();
  }

  @Override
  public List<Section> run(Runnable onRow, Published published) {
    Sheet sheet = Sheet.labelled("Overlay", ENTRIES, HOPS, MOST_HOPS, LATENCY, STRETCH, MISSES);
    List<double[]> rows = Study.inParallel(Contender.ALL, this::measure, onRow);
    for (int row = 0; row < rows.size(); row++) {
      sheet.add(Contender.ALL.get(row).name(), rows.get(row));
    }
    published.add(
        "Pastry: route stretch",
        Source.PASTRY,
        "1.3 to 1.4",
        sheet.values(STRETCH)[Contender.ALL.indexOf(Contender.PASTRY)]);
    published.add(
        "CAN: neighbours",
        Source.CAN,
        "4.57",
        sheet.values(ENTRIES)[Contender.ALL.indexOf(Contender.CAN)]);
    BarChart plot = new BarChart("overlays", List.of(HOPS, LATENCY, STRETCH, ENTRIES));
    return List.of(
        new Section("overlays", "Five overlays at rest", method(), sheet, List.of(plot)));
  }

  private double[] measure(Contender contender) {
    Overlay overlay = contender.create().apply(scope.newWorld());
    overlay.growTo(scope.nodes(), () -> {});
    double entries = overlay.meanEntries();
    LookupStats stats = LookupSample.of(overlay, Mode.RECURSIVE, scope.lookups());
    return new double[] {
      entries,
      stats.meanHops(),
      stats.p99Hops(),
      stats.medianMs(),
      routeStretch(stats),
      stats.wrong() + stats.failed()
    };
  }

  private String method() {
    return String.format(
        Locale.ROOT,
        "%,d nodes join by messages, with the defaults of chord-sim lookups. A message takes 50 ms"
            + " on average. Then %,d recursive lookups of random keys are checked against the true"
            + " owners. Route stretch is the median of a route's one-way delay over the direct one."
            + " Only Pastry and Tapestry choose near nodes. Pastry's paper has its nodes in a plane.",
        scope.nodes(),
        scope.lookups());
  }
}

package chord.sim.compare;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.compare.Published.Source;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.Overlay.Target;
import chord.sim.overlay.can.Can;
import chord.sim.overlay.kademlia.Kademlia;
import chord.sim.overlay.pastry.Pastry;
import chord.sim.overlay.tapestry.Tapestry;
import chord.sim.report.Column;
import chord.sim.report.Plot;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import chord.sim.routing.ChordOverlay;
import chord.sim.routing.RoutingRing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;

/**
 * Gummadi et al., SIGCOMM 2003: the paths that fail as nodes die, with equal tables and no repair.
 */
record StaticResilience(Scope scope) implements Study {
  /**
   * With the steps that the paper gives for 65,536 nodes, and its paths that fail with 30% dead.
   */
  private record Geometry(
      String key, String name, String steps, String failed, Supplier<List<Paths>> measure) {}

  private record Paths(double hops, double failedPercent) {}

  private static final List<Integer> DEAD_PERCENT = List.of(0, 10, 20, 30, 40, 50, 70);
  private static final int PUBLISHED_ROW = DEAD_PERCENT.indexOf(30);
  private static final int PUBLISHED_NODES = 65_536;
  private static final int SEQUENTIAL_NEIGHBOURS = 16;
  private static final Duration UNUSED = Duration.ofHours(1);
  private static final Column DEAD = new Column("dead_percent", "Dead nodes, %", 0);

  private List<Geometry> geometries() {
    Contender cube =
        Contender.of(
            new Can.Parameters(Can.Parameters.MOST_DIMENSIONS, true, false, false, UNUSED));
    Contender xor = Contender.of(new Kademlia.Parameters(1, 1, UNUSED));
    Contender hybrid = Contender.of(new Pastry.Parameters(1, 0, 0, false, UNUSED));
    Contender tree = Contender.of(new Tapestry.Parameters(1, 1, false, UNUSED));
    Contender chord = Contender.of(RoutingRing.paperSettings(1, SEQUENTIAL_NEIGHBOURS));
    return List.of(
        new Geometry("ring", "Ring (Chord)", "7.4", "under 7", this::alongFingers),
        new Geometry("hypercube", "Hypercube (CAN)", "7.7", "under 7", () -> byLookups(cube)),
        new Geometry("xor", "XOR (Kademlia)", "7.7", "about 20", () -> byLookups(xor)),
        new Geometry("hybrid", "Hybrid (Pastry)", "7.7", "about 20", () -> byLookups(hybrid)),
        new Geometry("tree", "Tree (Tapestry)", "7.7", "about 90", () -> byLookups(tree)),
        new Geometry("chord_16", "Chord, 16 successors", "", "0", () -> byLookups(chord)));
  }

  @Override
  public int rows() {
    return geometries().size();
  }

  @Override
  public List<Section> run(Runnable onRow, Published published) {
    List<Geometry> geometries = geometries();
    List<List<Paths>> curves = Study.inParallel(geometries, it -> it.measure().get(), onRow);
    List<Column> columns = new ArrayList<>(List.of(DEAD));
    Plot plot = new Plot("resilience", DEAD, "Failed paths, %");
    for (int i = 0; i < geometries.size(); i++) {
      Geometry geometry = geometries.get(i);
      Column column = new Column(geometry.key(), geometry.name(), 1);
      columns.add(column);
      plot.line(column, geometry.name());
      publish(geometry, curves.get(i), published);
    }
    Sheet sheet = new Sheet(columns.toArray(Column[]::new));
    for (int percent : DEAD_PERCENT) {
      int row = DEAD_PERCENT.indexOf(percent);
      DoubleStream failed = curves.stream().mapToDouble(curve -> curve.get(row).failedPercent());
      sheet.add(DoubleStream.concat(DoubleStream.of(percent), failed).toArray());
    }
    String title = "Percent of paths that fail as nodes die, by Gummadi's method";
    return List.of(new Section("resilience", title, method(), sheet, List.of(plot)));
  }

  private void publish(Geometry geometry, List<Paths> curve, Published published) {
    String size = scope.computedNodes() == PUBLISHED_NODES ? "" : " (at 65,536 nodes)";
    if (!geometry.steps().isEmpty()) {
      published.add(
          geometry.name() + ": steps",
          Source.GUMMADI,
          geometry.steps() + size,
          curve.get(0).hops() + 1);
    }
    published.add(
        geometry.name() + ": % failed, 30% dead",
        Source.GUMMADI,
        geometry.failed() + size,
        curve.get(PUBLISHED_ROW).failedPercent());
  }

  private List<Paths> byLookups(Contender contender) {
    Overlay overlay = contender.computed(scope.newWorld(), scope.computedNodes());
    return asNodesDie(
        overlay,
        () -> {
          LookupStats stats =
              new LookupSample(overlay, Target.LIVE_NODE, Mode.RECURSIVE, () -> {})
                  .run(scope.lookups(), LookupSample.BRISK);
          return paths(stats.meanHops(), stats.wrong() + stats.failed());
        });
  }

  private List<Paths> alongFingers() {
    RoutingRing ring = new RoutingRing(scope.newWorld(), RoutingRing.paperSettings(1, 1).build());
    ring.assumeConverged(scope.computedNodes(), () -> {});
    return asNodesDie(
        new ChordOverlay(ring),
        () -> {
          IntSummaryStatistics arrived = new FingerPaths(ring).sample(scope.lookups());
          return paths(arrived.getAverage(), scope.lookups() - arrived.getCount());
        });
  }

  private List<Paths> asNodesDie(Overlay overlay, Supplier<Paths> sample) {
    List<Paths> curve = new ArrayList<>();
    for (int percent : DEAD_PERCENT) {
      overlay.freezeAndFail(overlay.size() - scope.computedNodes() * (100 - percent) / 100);
      curve.add(sample.get());
    }
    return curve;
  }

  private Paths paths(double hops, long failed) {
    return new Paths(hops, 100.0 * failed / scope.lookups());
  }

  private String method() {
    return String.format(
        Locale.ROOT,
        "%,d nodes with computed tables of about log2 N entries: Chord with one successor, CAN with"
            + " even splits in so many dimensions that it is a hypercube, Kademlia with buckets of"
            + " one, and Pastry and Tapestry with one-bit digits and no leaf set or backups. Nodes"
            + " die at random, and nothing is repaired. Each figure is of %,d recursive paths"
            + " between live nodes, which never backtrack. The ring's paths follow Chord's fingers"
            + " and may jump straight to their destination, as in the paper; the last column is of"
            + " real Chord lookups, which end by a successor list. A hypercube path with m steps to"
            + " go has m ways on, so with 30%% dead it fails with a chance of about 0.3² + 0.3³ + …"
            + " = 13%%, which is more than the published figure.",
        scope.computedNodes(),
        scope.lookups());
  }
}

package chord.sim.compare;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.compare.Published.Source;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.Overlay.Target;
import chord.sim.overlay.Traffic;
import chord.sim.overlay.Traffic.Purpose;
import chord.sim.report.Column;
import chord.sim.report.HullPlot;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/**
 * Li et al., INFOCOM 2005: what latency a protocol buys for its bytes, over a sweep of its
 * parameters.
 */
record CostOfChurn(Scope scope) implements Study {
  private record Figures(double upkeepBytes, double bytes, double medianMs, double failedPercent) {}

  /** Half the mean round trip of the paper's measured delays. */
  private static final Duration MEAN_DELAY = Duration.ofMillis(89);

  private static final Duration SESSION = Duration.ofHours(1);
  private static final Duration LOOKUP_EVERY = Duration.ofMinutes(10);

  private static final Column UPKEEP = new Column("upkeep_bytes_per_second", "Upkeep bytes/s", 1);
  private static final Column BYTES = new Column("bytes_per_second", "Bytes/node/s", 1);
  private static final Column LATENCY = new Column("median_ms", "Median ms", 0);
  private static final Column MISSES = new Column("failed_percent", "Failed, %", 1);

  @Override
  public int rows() {
    return Sweep.settings(scope.quick()).size();
  }

  @Override
  public List<Section> run(Runnable onRow, Published published) {
    List<Sweep.Setting> settings = Sweep.settings(scope.quick());
    List<Figures> rows = Study.inParallel(settings, this::measure, onRow);
    Sheet sheet =
        Sheet.labelled(
            "Overlay",
            Column.text("parameters", "Parameters"),
            new Column("upkeep_every_seconds", "Period, s", 0),
            UPKEEP,
            BYTES,
            LATENCY,
            MISSES);
    for (int row = 0; row < rows.size(); row++) {
      Sweep.Setting setting = settings.get(row);
      Figures figures = rows.get(row);
      sheet.add(
          List.of(setting.contender().name(), setting.parameters()),
          (double) setting.period().toSeconds(),
          figures.upkeepBytes(),
          figures.bytes(),
          figures.medianMs(),
          figures.failedPercent());
    }
    published.add(
        "Chord: best median ms within 40 bytes/s",
        Source.LI,
        "186 to 226",
        bestWithin(40, Contender.CHORD, settings, rows));
    published.add(
        "Kademlia: best median ms within 10 bytes/s",
        Source.LI,
        "450",
        bestWithin(10, Contender.KADEMLIA, settings, rows));
    return List.of(
        new Section(
            "churn",
            "Latency and failures against bytes under churn, by Li's method",
            method(),
            sheet,
            List.of(
                new HullPlot("churn-latency", BYTES, LATENCY),
                new HullPlot("churn-failed", BYTES, MISSES))));
  }

  private Figures measure(Sweep.Setting setting) {
    World world = new World(scope.seed(), Latency.inCube(MEAN_DELAY, scope.seed()));
    Overlay overlay = setting.contender().computed(world, scope.nodes());
    overlay.resume();
    world.atRandom(
        1.0 * scope.nodes() / SESSION.toSeconds(),
        () -> {
          // Newcomers take a while to join, and need a member to join through.
          if (overlay.size() > 1) {
            overlay.crash();
            overlay.join();
          }
        });
    Duration period = setting.period();
    lookUpFor(period.multipliedBy(2), overlay, setting.mode());
    Traffic traffic = overlay.meter();
    long began = world.nanoTime();
    Duration measured = Collections.max(List.of(period, LOOKUP_EVERY));
    LookupStats stats = lookUpFor(measured, overlay, setting.mode());
    double nodeSeconds = scope.nodes() * ((world.nanoTime() - began) / 1e9);
    long upkeep = traffic.bytes(Purpose.UPKEEP);
    return new Figures(
        upkeep / nodeSeconds,
        (upkeep + traffic.bytes(Purpose.LOOKUP)) / nodeSeconds,
        stats.medianMs(),
        100.0 * (stats.wrong() + stats.failed()) / stats.lookups());
  }

  private LookupStats lookUpFor(Duration time, Overlay overlay, Mode mode) {
    Duration pause = LOOKUP_EVERY.dividedBy(scope.nodes());
    return new LookupSample(overlay, Target.RANDOM_KEY, mode, () -> {})
        .run(Math.toIntExact(time.dividedBy(pause)), pause);
  }

  private static double bestWithin(
      double bytes, Contender overlay, List<Sweep.Setting> settings, List<Figures> rows) {
    return IntStream.range(0, rows.size())
        .filter(row -> settings.get(row).contender().name().equals(overlay.name()))
        .mapToObj(rows::get)
        .filter(figures -> figures.bytes() <= bytes)
        .map(Figures::medianMs)
        .min(Comparator.naturalOrder())
        .orElse(Double.NaN);
  }

  private String method() {
    return String.format(
        Locale.ROOT,
        "%,d nodes, whose round trips take 178 ms on average. A node crashes after an hour on"
            + " average, and a new one joins. Each looks up a key every ten minutes: iteratively in"
            + " Kademlia, and recursively in the others. Tables start computed, and churn runs for"
            + " two periods of upkeep before one period is measured, or ten minutes if that is"
            + " longer. A message costs 20 bytes, and 4 for each node or key in it. A lookup has"
            + " failed unless the true owner answers it. The lines are the lower convex hulls of"
            + " each overlay's settings. The paper has 1,024 nodes on measured Internet delays, runs"
            + " for six hours, sweeps far more settings, and has a Chord with base 16. The Chord here is the node's own, which refreshes all its"
            + " fingers after any change and pings a peer that is slow to answer, so it is dearer.",
        scope.nodes());
  }
}

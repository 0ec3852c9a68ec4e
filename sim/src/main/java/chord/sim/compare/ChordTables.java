package chord.sim.compare;

import chord.core.Routing;
import chord.core.Settings;
import chord.core.port.Envelope;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.RingMessage.Route;
import chord.core.ring.state.RingMessage.Routed;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.report.BarChart;
import chord.sim.report.Column;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import chord.sim.routing.RoutingRing;
import chord.sim.world.Host;
import chord.sim.world.World;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** Each of Chord's routing tables on the same ring: first at rest, and then under churn. */
record ChordTables(int nodes, int lookups, long seed) implements Study {
  private record Choice(String name, Settings.Builder settings) {
    String flags() {
      Settings built = settings.build();
      String routing = "--routing " + built.routing().name().toLowerCase(Locale.ROOT);
      if (built.routing() == Routing.FLEXIBLE) {
        return routing + " --table-size " + built.tableSize();
      }
      int candidates = built.fingerCandidates();
      return candidates > 1 ? routing + " --finger-candidates " + candidates : routing;
    }
  }

  private static final int SUCCESSORS = 4;
  private static final int CANDIDATES = 16;

  /** The fastest churn in the Chord paper: 0.4 joins and leaves a second among 1,000 nodes. */
  private static final double LIFETIME_SECONDS = 2500;

  private static final Duration SETTLING = Duration.ofMinutes(1);
  private static final Duration CHURN = Duration.ofMinutes(10);

  private static final Column ENTRIES = new Column("mean_entries", "Entries", 1);
  private static final Column HOPS = new Column("mean_hops", "Hops", 2);
  private static final Column LATENCY = new Column("median_ms", "Median ms", 0);
  private static final Column CHURN_HOPS = new Column("churn_mean_hops", "Churn: hops", 2);
  private static final Column TIMEOUTS = new Column("churn_mean_timeouts", "Timeouts", 3);
  private static final Column MISSES = new Column("churn_failed_per_10000", "Failed/10,000", 0);
  private static final Column UPKEEP = new Column("churn_upkeep_per_minute", "Upkeep/min", 0);

  @Override
  public int rows() {
    return choices().size();
  }

  @Override
  public List<Section> run(Runnable onRow, Published published) {
    Sheet sheet =
        Sheet.labelled("Routing", ENTRIES, HOPS, LATENCY, CHURN_HOPS, TIMEOUTS, MISSES, UPKEEP);
    List<Choice> choices = choices();
    List<double[]> rows =
        choices.parallelStream().map(choice -> measure(choice.settings().build(), onRow)).toList();
    for (int row = 0; row < rows.size(); row++) {
      sheet.add(choices.get(row).name(), rows.get(row));
    }
    BarChart plot = new BarChart("routing", List.of(HOPS, LATENCY, ENTRIES, UPKEEP, MISSES));
    String title = "Chord's routing tables, at rest and under churn";
    return List.of(new Section("routing", title, method(), sheet, List.of(plot)), flags(choices));
  }

  private static Section flags(List<Choice> choices) {
    Sheet sheet = new Sheet(Column.text("name", "Routing"), Column.text("flags", "Flags"));
    choices.forEach(choice -> sheet.add(List.of(choice.name(), choice.flags())));
    return new Section(
        "flags",
        "Each row's flags, for chord node or chord-sim lookups",
        "The figures are for nodes that also have --positions 1 --successors " + SUCCESSORS + ".",
        sheet,
        List.of());
  }

  private List<Choice> choices() {
    // About what plain Chord keeps: a predecessor, the successors, and the fingers beyond them.
    int asChord = 1 + SUCCESSORS + (31 - Integer.numberOfLeadingZeros(nodes / SUCCESSORS));
    String near = ", " + CANDIDATES + " candidates";
    return List.of(
        new Choice("chord", settings(Routing.CHORD)),
        new Choice("chord" + near, settings(Routing.CHORD).fingerCandidates(CANDIDATES)),
        new Choice("bidirectional", settings(Routing.BIDIRECTIONAL)),
        new Choice(
            "bidirectional" + near, settings(Routing.BIDIRECTIONAL).fingerCandidates(CANDIDATES)),
        flexible(asChord),
        flexible(Settings.DEFAULT_TABLE_SIZE),
        flexible(nodes));
  }

  private static Choice flexible(int size) {
    return new Choice("flexible, size " + size, settings(Routing.FLEXIBLE).tableSize(size));
  }

  private static Settings.Builder settings(Routing routing) {
    return RoutingRing.paperSettings(1, SUCCESSORS).routing(routing);
  }

  private double[] measure(Settings settings, Runnable onRow) {
    RoutingRing ring = RoutingRing.inSpace(seed, settings);
    ring.assumeConverged(nodes, () -> {});
    ring.warmUp(RoutingRing.usualWarmUp(settings, nodes), () -> {});
    double entries = ring.meanEntries();
    LookupStats rest = ring.sample(LookupResult.Mode.RECURSIVE, lookups, LookupSample.BRISK);

    World world = ring.world();
    ring.members().forEach(node -> node.ring().resume());
    world.runFor(SETTLING);
    double rate = nodes / LIFETIME_SECONDS;
    world.atRandom(rate, () -> ring.join(() -> {}));
    world.atRandom(rate / 2, () -> ring.leave(ring.randomMember()));
    world.atRandom(rate / 2, () -> ring.crash(ring.randomMember(), Host.Crash.MACHINE));
    AtomicLong upkeep = new AtomicLong();
    world.network().addObserver((from, to, it) -> upkeep.addAndGet(isUpkeep(from, to, it) ? 1 : 0));
    long began = world.nanoTime();
    LookupStats churn = ring.sample(LookupResult.Mode.RECURSIVE, lookups, CHURN.dividedBy(lookups));
    double minutes = (world.nanoTime() - began) / 60e9;
    onRow.run();
    return new double[] {
      entries,
      rest.meanHops(),
      rest.medianMs(),
      churn.meanHops(),
      churn.meanTimeouts(),
      10_000.0 * (churn.wrong() + churn.failed()) / lookups,
      upkeep.get() / minutes / nodes
    };
  }

  /** Upkeep's own lookups are iterative, so every recursive one is the sample's. */
  private static boolean isUpkeep(String from, String to, Envelope envelope) {
    return !from.equals(to)
        && !envelope.isReply()
        && !(envelope.message() instanceof Route || envelope.message() instanceof Routed);
  }

  private String method() {
    return String.format(
        Locale.ROOT,
        "%,d nodes with one position and %d successors, at random in a cube where a message takes"
            + " 50 ms on average. Tables start converged, and a flexible one is warmed up by as"
            + " many lookups from each node as it has room for, 100 at least. Entries count"
            + " neighbours too. There are %,d recursive lookups at rest, and as many during ten"
            + " minutes of churn, in which a node lives %,.0f s on average and half of those"
            + " that go crash. A lookup has failed unless it names the true owner of the moment it"
            + " ends. Upkeep is the requests that a node sends under churn, joins included.",
        nodes,
        SUCCESSORS,
        lookups,
        LIFETIME_SECONDS);
  }
}

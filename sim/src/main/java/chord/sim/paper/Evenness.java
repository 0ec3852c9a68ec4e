package chord.sim.paper;

import chord.core.Settings;
import chord.core.id.Arc;
import chord.core.id.Location;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.placement.Spread;
import chord.sim.report.BarChart;
import chord.sim.report.Column;
import chord.sim.report.Report;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import chord.sim.routing.RoutingRing;
import chord.sim.routing.TrueRing;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Measures how evenly nodes share the ring and the copies, for several ways of joining.
 *
 * @param zones how many the nodes are dealt out to; 0 for none
 */
public record Evenness(int nodes, int positions, int zones, long seed) {
  /** How the ring is built. */
  enum Joining {
    RANDOM("random positions"),
    IN_TURN("one after another"),
    BY_ZONE("one zone after another"),
    WEIGHTED("one after another, every tenth double"),
    AT_ONCE("all at once");

    final String label;

    Joining(String label) {
      this.label = label;
    }
  }

  /** A node's share of the ring, that of which it holds a copy, and its number of positions. */
  private record Holding(double share, double copies, int weight) {
    Holding plus(Holding other) {
      return new Holding(share + other.share, copies + other.copies, weight + other.weight);
    }
  }

  private static final Duration PATIENCE = Duration.ofHours(1);
  private static final int REPLICAS = 3;
  private static final int DOUBLE_EVERY = 10;

  private static final Column FULLEST = new Column("fullest", "Fullest", 2);
  private static final Column EMPTIEST = new Column("emptiest", "Emptiest", 2);
  private static final Column DOUBLE = new Column("double_weight", "Double weight", 2);
  private static final Column MOST_COPIES = new Column("most_copies", "Most copies", 2);
  private static final Column FEWEST_COPIES = new Column("fewest_copies", "Fewest copies", 2);

  public int rows() {
    return ways().size();
  }

  private List<Joining> ways() {
    return Stream.of(Joining.values()).filter(way -> zones > 0 || way != Joining.BY_ZONE).toList();
  }

  public Report run(Runnable onRow) {
    Sheet sheet = Sheet.labelled("Joining", FULLEST, EMPTIEST, DOUBLE, MOST_COPIES, FEWEST_COPIES);
    List<Joining> ways = ways();
    List<double[]> rows = ways.parallelStream().map(way -> measure(way, onRow)).toList();
    for (int row = 0; row < rows.size(); row++) {
      sheet.add(ways.get(row).label, rows.get(row));
    }
    String method =
        String.format(
            Locale.ROOT,
            "%,d nodes with %d positions each, in %s, join by the real protocol, with a real node's timers"
                + " and message delays of 1 ms. Fullest and emptiest are a node's share of the ring"
                + " over what its weight is due. Double weight is the mean share of the nodes with"
                + " twice the positions over that of the others. Most and fewest copies are like fullest and emptiest,"
                + " for the share of all keys that a node holds when each has %d copies.",
            nodes,
            positions,
            zones == 0 ? "no zone" : zones + " zones",
            REPLICAS);
    BarChart plot = new BarChart("balance", List.of(FULLEST, EMPTIEST));
    return new Report(
        "Even load",
        "Seed " + seed + ".",
        List.of(new Section("balance", "Shares of the ring", method, sheet, List.of(plot))));
  }

  /** One row of the table. */
  double[] measure(Joining joining, Runnable onRow) {
    List<Holding> holdings = holdings(grow(joining));
    int weights = holdings.stream().mapToInt(Holding::weight).sum();
    DoubleSummaryStatistics due =
        holdings.stream().mapToDouble(h -> h.share() * weights / h.weight()).summaryStatistics();
    double copies = holdings.stream().mapToDouble(Holding::copies).sum();
    DoubleSummaryStatistics held =
        holdings.stream()
            .mapToDouble(h -> h.copies() / copies * weights / h.weight())
            .summaryStatistics();
    onRow.run();
    return new double[] {
      due.getMax(),
      due.getMin(),
      meanShare(holdings, 2 * positions) / meanShare(holdings, positions),
      held.getMax(),
      held.getMin()
    };
  }

  private TrueRing grow(Joining joining) {
    World world = new World(seed, Latency.exponential(Duration.ofMillis(1)));
    RoutingRing ring =
        new RoutingRing(world, Settings.builder().positions(positions).build(), REPLICAS);
    if (joining == Joining.RANDOM) {
      RandomGenerator random = world.forkRandom();
      for (int node = 1; node <= nodes; node++) {
        ring.truth()
            .add(new Peer(new NodeId(random.nextLong()), "n" + node, 1, location(node, joining)));
      }
      return ring.truth();
    }
    for (int node = 1; node <= nodes; node++) {
      boolean doubled = joining == Joining.WEIGHTED && node % DOUBLE_EVERY == 0;
      ring.joinEvenly(
          location(node, joining),
          Settings.builder().positions(doubled ? 2 * positions : positions).build());
      int size = node;
      boolean waits = joining != Joining.AT_ONCE || node == 1 || node == nodes;
      if (waits && !world.runUntil(() -> ring.members().size() == size, PATIENCE)) {
        throw new IllegalStateException("a node did not join within " + PATIENCE);
      }
    }
    return ring.truth();
  }

  private Location location(int node, Joining joining) {
    if (zones == 0) {
      return Location.UNNAMED;
    }
    int zone = joining == Joining.BY_ZONE ? (node - 1) * zones / nodes : node % zones;
    return new Location("zone-" + zone, "");
  }

  private static List<Holding> holdings(TrueRing ring) {
    List<Peer> owners = ring.positions().stream().map(Position::peer).toList();
    Iterator<List<Peer>> holders = Spread.wantedAround(owners, REPLICAS).iterator();
    Map<NodeId, Holding> holdings = new LinkedHashMap<>();
    for (Position position : ring.positions()) {
      double share = new Arc(ring.before(position.point()).point(), position.point()).share();
      holdings.merge(position.node(), new Holding(share, 0, 1), Holding::plus);
      holders
          .next()
          .forEach(node -> holdings.merge(node.id(), new Holding(0, share, 0), Holding::plus));
    }
    return List.copyOf(holdings.values());
  }

  private static double meanShare(List<Holding> holdings, int weight) {
    return holdings.stream()
        .filter(holding -> holding.weight() == weight)
        .mapToDouble(Holding::share)
        .average()
        .orElse(Double.NaN);
  }
}

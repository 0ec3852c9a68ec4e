package chord.sim.compare;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.compare.Published.Source;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.kademlia.Kademlia;
import chord.sim.report.Column;
import chord.sim.report.Plot;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Hops, stretch and table size against the number of nodes. */
record Growth(Scope scope) implements Study {
  private record Run(int nodes, Contender contender) {}

  private record Figures(Run run, double hops, double stretch, double entries) {}

  private static final int SMALLEST = 32;
  private static final Column NODES = new Column("nodes", "Nodes", 0);

  private List<Integer> sizes() {
    return IntStream.iterate(scope.computedNodes(), nodes -> nodes >= SMALLEST, nodes -> nodes / 4)
        .sorted()
        .boxed()
        .toList();
  }

  @Override
  public int rows() {
    return sizes().size() * Contender.ALL.size();
  }

  @Override
  public List<Section> run(Runnable onRow, Published published) {
    List<Run> runs = new ArrayList<>();
    Contender.ALL.forEach(each -> sizes().forEach(nodes -> runs.add(new Run(nodes, each))));
    List<Figures> all = Study.inParallel(runs, this::measure, onRow);
    compareWithFormulas(all, published);
    return List.of(
        section(
            "hops",
            "Mean hops",
            String.format(
                Locale.ROOT,
                "Tables are computed, with the defaults of chord-sim lookups. Each figure is of %,d"
                    + " recursive lookups. Chord takes fewer steps than its formula, since it also"
                    + " routes by its successor list, and CAN fewer, since large zones are short"
                    + " cuts. Kademlia's formula leaves out a constant, so its slope is compared.",
                scope.lookups()),
            all,
            Figures::hops),
        section(
            "stretch",
            "Route stretch",
            "The median of a route's one-way delay over the direct one, for the same lookups. A computed table takes"
                + " the nearest of 16 candidates, so its stretch is above that of one built by joins.",
            all,
            Figures::stretch),
        section(
            "entries",
            "Table entries",
            "The other nodes that a node keeps, on average, in the same tables.",
            all,
            Figures::entries));
  }

  private Figures measure(Run run) {
    Overlay overlay = run.contender().computed(scope.newWorld(), run.nodes());
    LookupStats stats = LookupSample.of(overlay, Mode.RECURSIVE, scope.lookups());
    return new Figures(run, stats.meanHops(), AtRest.routeStretch(stats), overlay.meanEntries());
  }

  private Section section(
      String name, String quantity, String notes, List<Figures> all, ToDoubleFunction<Figures> of) {
    List<Column> columns = new ArrayList<>(List.of(NODES));
    Plot plot = new Plot(name, NODES, quantity).logarithmic(4).logarithmicVertically(2);
    for (Contender contender : Contender.ALL) {
      Column column = new Column(contender.name(), contender.name(), 2);
      columns.add(column);
      plot.line(column, contender.name());
    }
    Sheet sheet = new Sheet(columns.toArray(Column[]::new));
    for (int nodes : sizes()) {
      DoubleStream row = all.stream().filter(it -> it.run().nodes() == nodes).mapToDouble(of);
      sheet.add(DoubleStream.concat(DoubleStream.of(nodes), row).toArray());
    }
    return new Section(name, quantity + " as an overlay grows", notes, sheet, List.of(plot));
  }

  private void compareWithFormulas(List<Figures> all, Published published) {
    int nodes = scope.computedNodes();
    int bits = Integer.numberOfTrailingZeros(nodes);
    String at = String.format(Locale.ROOT, " at %,d nodes", nodes);
    published.add(
        "Chord: hops" + at,
        Source.CHORD,
        formula("log2(N)/2", bits / 2.0),
        hops(all, Contender.CHORD, nodes));
    published.add(
        "Kademlia: more hops at 16 times the nodes",
        Source.KADEMLIA,
        formula("4/bits a step", 4 / bitsGained(Kademlia.Parameters.DEFAULT.k())),
        hops(all, Contender.KADEMLIA, nodes) - hops(all, Contender.KADEMLIA, nodes / 16));
    published.add(
        "Pastry: steps" + at,
        Source.PASTRY_FORMULA,
        formula("log16(N)", bits / 4.0),
        hops(all, Contender.PASTRY, nodes) + 1);
    published.add(
        "CAN: steps" + at,
        Source.CAN_FORMULA,
        formula("sqrt(N)/2", Math.sqrt(nodes) / 2),
        hops(all, Contender.CAN, nodes) + 1);
  }

  private static double hops(List<Figures> all, Contender contender, int nodes) {
    Run run = new Run(nodes, contender);
    return all.stream().filter(it -> it.run().equals(run)).findFirst().orElseThrow().hops();
  }

  /** The bits of a key that a step matches, on average, by taking the best of k random contacts. */
  private static double bitsGained(int k) {
    return IntStream.range(0, Long.SIZE)
        .mapToDouble(i -> 1 - StrictMath.pow(1 - Math.scalb(1.0, -i), k))
        .sum();
  }

  private static String formula(String text, double value) {
    return String.format(Locale.ROOT, "%s = %.2f", text, value);
  }
}

package chord.sim.cli;

import static chord.sim.cli.BadInputException.requireRange;
import static java.util.Objects.requireNonNullElse;

import chord.core.Settings;
import chord.sim.compare.Comparison;
import chord.sim.compare.Scope;
import chord.sim.paper.Evenness;
import chord.sim.paper.Paper;
import chord.sim.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that runs fixed experiments, prints their tables, and writes a report. */
@SuppressWarnings("NullAway.Init") // picocli fills the fields in.
abstract class ReportCommand implements Runnable {
  @Option(
      names = "--out",
      paramLabel = "DIR",
      defaultValue = "chord-${COMMAND-NAME}",
      description = "Where report.html, the CSV files and the plots go.")
  Path out;

  @Option(names = "--seed", paramLabel = "S", description = "The same seed gives the same run.")
  long seed = 1;

  @Mixin Output output;

  /**
   * Runs the experiments, and prints and writes their report.
   *
   * @param options what the JSON should say of how it was run
   * @param experiments runs them, with a step of progress for each row
   */
  final void report(Map<String, ?> options, int rows, Function<Runnable, Report> experiments) {
    try {
      Report.requireWritable(out);
      Report report;
      try (Progress progress = Progress.of("Rows", rows)) {
        report = experiments.apply(progress::onStep);
      }
      Path page = report.writeTo(out);
      Map<String, Object> result = new LinkedHashMap<>();
      result.put("report", page.toString());
      result.put("seed", seed);
      result.putAll(new TreeMap<>(options));
      result.put("tables", report.toRecords());
      output.print(result, report.toText() + "\nPlots, methods and CSV files: " + page);
    } catch (IOException e) {
      throw new BadInputException("write to", out, e);
    }
  }

  @Command(
      name = "paper",
      description = "Repeats the Chord paper's experiments, beside its figures. Takes minutes.")
  static final class PaperCommand extends ReportCommand {
    @Option(names = "--quick", description = "Take far fewer samples, for a first look.")
    boolean quick;

    @Override
    public void run() {
      Paper paper = new Paper(quick, seed);
      report(Map.of("quick", quick), paper.rows(), paper::run);
    }
  }

  @Command(
      name = "compare",
      description =
          "Compares Chord, Kademlia, Pastry, Tapestry and CAN, and then Chord's routing tables:"
              + " hops, latency, size, failures and churn. Takes minutes.")
  static final class CompareCommand extends ReportCommand {
    @Option(
        names = "--nodes",
        paramLabel = "N",
        description = "Nodes that join and churn, 50 to 2000. Default: 1000, or 100 with --quick.")
    @Nullable Integer nodes;

    @Option(
        names = "--lookups",
        paramLabel = "N",
        description = "Lookups for each figure. Default: 10000, or 1000 with --quick.")
    @Nullable Integer lookups;

    @Option(names = "--quick", description = "Use fewer nodes and settings, for a first look.")
    boolean quick;

    @Override
    public void run() {
      Scope scope =
          new Scope(
              requireNonNullElse(nodes, quick ? 100 : 1000),
              requireNonNullElse(lookups, quick ? 1000 : 10_000),
              quick,
              seed);
      requireRange("--nodes", scope.nodes(), 50, 2000);
      requireRange("--lookups", scope.lookups(), 1, 1_000_000);
      Comparison comparison = new Comparison(scope);
      report(
          Map.of("nodes", scope.nodes(), "lookups", scope.lookups(), "quick", quick),
          comparison.rows(),
          comparison::run);
    }
  }

  @Command(name = "balance", description = "Measures how evenly joining nodes share the ring out.")
  static final class BalanceCommand extends ReportCommand {
    private static final int MOST_POSITIONS = 32_000;

    @Option(names = "--nodes", paramLabel = "N", description = "The size of the ring.")
    int nodes = 1000;

    @Option(names = "--positions", paramLabel = "N", description = "Positions for each node.")
    int positions = 16;

    @Option(names = "--zones", paramLabel = "N", description = "Zones to deal the nodes out to.")
    int zones;

    @Override
    public void run() {
      requireRange("--positions", positions, 1, Settings.MAX_POSITIONS / 2);
      requireRange("--nodes", nodes, 1, MOST_POSITIONS / positions);
      requireRange("--zones", zones, 0, nodes);
      Evenness evenness = new Evenness(nodes, positions, zones, seed);
      report(
          Map.of("nodes", nodes, "positions", positions, "zones", zones),
          evenness.rows(),
          evenness::run);
    }
  }
}

package chord.bench;

import chord.bench.report.ComparedStore;
import chord.bench.report.MarkdownReport;
import chord.bench.report.Workload;
import chord.bench.trial.GrowthTrial;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options of {@code bench/run}. */
final class Options {
  private static final int MOST_DELAY_MILLIS = 50;

  @Option(
      names = "--systems",
      paramLabel = "NAME",
      split = ",",
      defaultValue = "chord,etcd,hazelcast",
      description = "Any of: ${COMPLETION-CANDIDATES}.")
  List<ComparedStore> stores = List.of();

  @Option(
      names = "--workloads",
      paramLabel = "NAME",
      split = ",",
      defaultValue =
          "put-64,get-64,put-1024,get-1024,hot,put-1,get-1,add-64,query-64,ap-put-64,ap-get-64,"
              + "watch,idle-watches,txn-64,txn-contended,txn-increments,kill,freeze,ap-freeze,stop,join",
      description = "Any of: ${COMPLETION-CANDIDATES}.")
  List<Workload> workloads = List.of();

  @Option(names = "--rounds", paramLabel = "N")
  int rounds = 3;

  @Option(
      names = "--warmup",
      paramLabel = "SECONDS",
      description = "For each new cluster, and again for txn-64.")
  int warmup = 60;

  @Option(names = "--duration", paramLabel = "SECONDS", description = "For each rate.")
  int duration = 4;

  @Option(
      names = "--settle",
      paramLabel = "SECONDS",
      description =
          "The warm-up of each workload but txn-64 and small puts and gets, and each reading of CPU.")
  int settle = 5;

  @Option(
      names = "--large",
      paramLabel = "KEYS",
      description = "Last, fill chord with this many keys, and add a node.")
  int large;

  @Option(
      names = "--many",
      paramLabel = "KEYS",
      description = "The larger size for list, flush and expiry.")
  int many = 2_000_000;

  @Option(names = "--deletes", paramLabel = "ITEMS", description = "For queue and queue-later.")
  int deletes = 100_000;

  @Option(
      names = "--sync-delay",
      paramLabel = "MILLISECONDS",
      description = "Make each sync of every server take this much longer. Needs a C compiler.")
  double syncDelayMillis;

  @Option(names = "--etcd", paramLabel = "PROGRAM")
  String etcd = "etcd";

  @Option(names = "--dynalite", paramLabel = "DIR", description = "Its npm package.")
  Path dynalite = Path.of("node_modules", "dynalite");

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "For the report, the logs and, while they run, the servers' data.")
  Path out = Path.of("chord-bench");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** What is wrong with the numbers. */
  Optional<String> mistake() {
    if (rounds < 1 || duration < 1 || settle < 1 || warmup < 0 || large < 0 || deletes < 0) {
      return Optional.of(
          "--rounds, --duration and --settle must be at least 1, the others at least 0");
    } else if (many < GrowthTrial.FEW_KEYS) {
      return Optional.of("--many must be at least " + GrowthTrial.FEW_KEYS);
    } else if (!(syncDelayMillis >= 0 && syncDelayMillis <= MOST_DELAY_MILLIS)) {
      return Optional.of("--sync-delay must be from 0 to " + MOST_DELAY_MILLIS + " milliseconds");
    }
    return Optional.empty();
  }

  /** The chosen workloads that measure growth, or the others, in the order that they run. */
  Set<Workload> workloads(ComparedStore store, boolean ofGrowth) {
    Set<Workload> chosen = EnumSet.copyOf(workloads);
    chosen.removeIf(
        workload -> !workload.appliesTo(store) || workload.measuresGrowth() != ofGrowth);
    return chosen;
  }

  Duration syncDelay() {
    return Duration.ofNanos(Math.round(syncDelayMillis * 1e6));
  }

  /** How the figures of so many rounds were taken, in sentences for the report. */
  String setting(int round) {
    String setting =
        String.format(
            Locale.ROOT,
            "Java %s on %s %s, %d cores. Rounds: %d, with %d s of warm-up, %d s to settle and"
                + " %d s for each rate.",
            System.getProperty("java.version"),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            Runtime.getRuntime().availableProcessors(),
            round,
            warmup,
            settle,
            duration);
    if (!syncDelay().isZero()) {
      setting += " Each sync was delayed by " + MarkdownReport.number(syncDelayMillis) + " ms.";
    }
    if (workloads.stream().anyMatch(Workload::measuresGrowth)) {
      setting +=
          String.format(
              Locale.ROOT,
              " Little and much are %,d and %,d keys, or for a queue 0 and %,d deletes.",
              GrowthTrial.FEW_KEYS,
              many,
              deletes);
    }
    String flags = Objects.requireNonNullElse(System.getenv("JAVA_OPTS"), "");
    return flags.isBlank() ? setting : setting + " chord ran with `JAVA_OPTS=" + flags + "`.";
  }
}

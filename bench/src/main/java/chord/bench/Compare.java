package chord.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import chord.bench.cluster.Clusters;
import chord.bench.cluster.SlowSync;
import chord.bench.cluster.StoreCluster;
import chord.bench.report.ComparedStore;
import chord.bench.report.ComparisonChart;
import chord.bench.report.Figures;
import chord.bench.report.MarkdownReport;
import chord.bench.report.Workload;
import chord.bench.trial.Meter;
import chord.bench.trial.Trial;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The entry point: runs the rounds, and keeps the report on disk up to date as it goes. */
@Command(
    name = "bench/run",
    description = "Measure chord beside other stores, on loopback.",
    sortOptions = false,
    showDefaultValues = true,
    abbreviateSynopsis = true)
public final class Compare implements Callable<Integer> {
  private interface NewCluster {
    StoreCluster make() throws IOException;
  }

  private interface Work {
    void run(StoreCluster cluster, Trial trial) throws IOException, InterruptedException;
  }

  @Mixin Options options = new Options();

  private final Figures figures = new Figures();
  private final long start = System.nanoTime();
  private volatile @Nullable StoreCluster running;

  private Compare() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Compare()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Optional<String> mistake = options.mistake();
    if (mistake.isPresent()) {
      return refuse(mistake.get());
    }
    Path out = Files.createDirectories(options.out);
    List<String> wrapper;
    try {
      wrapper =
          options.syncDelay().isZero() ? List.of() : SlowSync.wrapper(options.syncDelay(), out);
    } catch (IOException e) {
      return refuse("--sync-delay: " + e.getMessage());
    }
    Clusters clusters = new Clusters(options.etcd, options.dynalite, wrapper);
    for (ComparedStore store : options.stores) {
      Optional<String> missing = clusters.missing(store);
      if (missing.isPresent()) {
        return refuse(missing.get());
      }
    }
    Runtime.getRuntime().addShutdownHook(new Thread(this::abandon));
    List<ComparedStore> order = new ArrayList<>(options.stores.stream().distinct().toList());
    for (int round = 1; round <= options.rounds; round++) {
      for (ComparedStore store : order) {
        round(round, store, clusters);
        Files.writeString(out.resolve("report.md"), report(round));
        ComparisonChart.write(figures, out);
      }
      // So that no store always runs first, or always after the same other.
      Collections.rotate(order, -1);
    }
    System.out.write(report(options.rounds).getBytes(UTF_8));
    System.out.flush();
    log("wrote " + out.resolve("report.md"));
    return figures.problems.isEmpty() ? 0 : 1;
  }

  /** The jobs that measure growth get a ring of their own, whose size is then known. */
  private void round(int round, ComparedStore store, Clusters clusters)
      throws InterruptedException {
    String name = "round " + round + ", " + store;
    Path logs = options.out.resolve("logs").resolve("round" + round + "-" + store);
    Set<Workload> usual = options.workloads(store, false);
    Set<Workload> growth = options.workloads(store, true);
    boolean large = options.large > 0 && store == ComparedStore.CHORD;
    if (!usual.isEmpty() || large || growth.isEmpty()) {
      trial(
          name,
          store,
          () -> clusters.of(store, logs),
          (cluster, trial) -> {
            for (Workload workload : usual) {
              cluster.restore();
              measure(name + ", " + workload, trial, workload);
            }
            if (large) {
              cluster.restore();
              log(name + ": filling");
              trial.runLarge(options.large);
            }
          });
    }
    if (!growth.isEmpty()) {
      trial(
          name,
          store,
          () -> clusters.chordBesideMemcached(logs.resolve("growth")),
          (cluster, trial) ->
              trial.runGrowth(
                  growth, options.many, options.deletes, line -> log(name + ", " + line)));
    }
  }

  /** A failure costs only the figures that it touches, and is listed in the report. */
  private void trial(String name, ComparedStore store, NewCluster newCluster, Work work)
      throws InterruptedException {
    Meter meter =
        new Meter(
            store,
            figures,
            Duration.ofSeconds(options.settle),
            Duration.ofSeconds(options.duration));
    try (StoreCluster cluster = newCluster.make()) {
      running = cluster;
      try (Trial trial = new Trial(cluster, meter)) {
        log(name + ": warming up");
        trial.warmUp(Duration.ofSeconds(options.warmup));
        if (store.syncs() && !options.syncDelay().isZero()) {
          log(name + ": " + trial.checkPutsWait(options.syncDelay()));
        }
        work.run(cluster, trial);
      }
    } catch (IOException | RuntimeException e) {
      problem(name + ": " + e);
    }
  }

  private void measure(String name, Trial trial, Workload workload) throws InterruptedException {
    try {
      log(name + ": " + trial.run(workload));
    } catch (IOException | RuntimeException e) {
      problem(name + ": " + e);
    }
  }

  /** On Ctrl-C. The kernel would kill the servers anyway, but their data would stay. */
  private void abandon() {
    StoreCluster cluster = running;
    try {
      if (cluster != null) {
        cluster.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String report(int round) {
    return MarkdownReport.of(figures, options.setting(round));
  }

  private void problem(String what) {
    figures.problems.add(what);
    log(what);
  }

  private void log(String line) {
    Duration since = Duration.ofNanos(System.nanoTime() - start);
    System.err.printf(Locale.ROOT, "%2d:%02d %s%n", since.toMinutes(), since.toSecondsPart(), line);
  }

  private static int refuse(String why) {
    System.err.println("bench/run: " + why);
    return 2;
  }
}

package chord.cli.bench;

import static chord.cli.common.CommandException.require;

import chord.cli.bench.BenchRequests.Workload;
import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.common.Exit;
import chord.cli.common.ProgressLine;
import chord.cli.common.StopSignal;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.load.Distribution;
import chord.load.Load;
import chord.load.LoadOperation;
import chord.load.Result;
import chord.proto.Limits;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    description = {
      "Measure the ring's rate and latency.",
      "It writes keys of its own, and deletes them at the end or on Ctrl-C."
    })
public final class BenchCommand extends ClientCommand {
  private static final int MOST_BYTES_IN_FLIGHT = 256 << 20;
  private static final int SWEEP_BYTES_IN_FLIGHT = 8 << 20;
  private static final int SWEEP_CONCURRENCY = 128;
  private static final long TICK_NANOS = Duration.ofMillis(250).toNanos();

  @Option(
      names = "--workload",
      paramLabel = "KIND",
      description =
          "put, get, mixed (half of each), cas, or txn (two puts in a transaction). Default: mixed.")
  Workload workload = Workload.MIXED;

  @Option(names = "--keys", paramLabel = "N", description = "How many keys. Default: 10000.")
  int keys = 10_000;

  @Option(
      names = "--distribution",
      paramLabel = "KIND",
      description = "How keys are chosen: uniform or zipfian. Default: uniform.")
  Distribution distribution = Distribution.UNIFORM;

  @Option(names = "--value-size", paramLabel = "BYTES", description = "Default: 100.")
  int valueSize = 100;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "Requests in flight; with --rate, the most. Default: 64.")
  int concurrency = 64;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Requests a second, each timed from when it was due. Default: no limit.")
  @Nullable Long rate;

  @Option(names = "--warmup", paramLabel = "TIME", description = "Not measured. Default: 3s.")
  Duration warmup = Duration.ofSeconds(3);

  @Option(names = "--duration", paramLabel = "TIME", description = "Measured. Default: 10s.")
  Duration duration = Duration.ofSeconds(10);

  /** Cuts every phase short but the deleting. */
  private volatile boolean interrupted;

  @Override
  public void run(ChordClient client) throws InterruptedException {
    checkOptions();
    BenchRequests requests = new BenchRequests(client.async(), valueSize);
    Outcome<?> probe = client.get(requests.prefix());
    if (!(probe instanceof Outcome.NotFound)) {
      probe.orThrow();
    }
    // After a signal the process ends with this block, so everything is said inside it.
    try (StopSignal signal = new StopSignal()) {
      signal.onSignal(() -> interrupted = true);
      Exit exit = bench(requests) ? Exit.DONE : Exit.UNAVAILABLE;
      signal.exitWith(exit.code);
      if (exit != Exit.DONE) {
        throw new CommandException(exit, "", "");
      }
    }
  }

  /** Returns false, having said why, if the ring kept it from measuring or from cleaning up. */
  private boolean bench(BenchRequests requests) throws InterruptedException {
    int writers = Math.min(SWEEP_CONCURRENCY, SWEEP_BYTES_IN_FLIGHT / Math.max(1, valueSize));
    Result filled =
        sweep("writing", Load.sweep(keys, writers, requests.fill()), keys, () -> interrupted);
    Result measured = filled.errors() > 0 ? null : measure(requests);
    Load clearing = Load.sweep(filled.sent(), SWEEP_CONCURRENCY, requests.clear());
    Result cleared = sweep("deleting", clearing, filled.sent(), () -> false);

    warnOfErrors("could not write its keys", filled);
    if (measured != null) {
      new BenchReport(measured, workload == Workload.CAS ? requests.takeConflicts() : null)
          .print(console, json);
      warnOfErrors(Wording.count(measured.errors(), "request") + " failed, such as", measured);
    }
    if (cleared.errors() > 0) {
      warnOfErrors("could not delete its keys", cleared);
      console.warn("`chord export --prefix " + requests.prefix() + "` lists those that are left.");
    }
    boolean allFailed = measured != null && measured.ops() == 0 && measured.errors() > 0;
    return filled.errors() == 0 && cleared.errors() == 0 && !allFailed;
  }

  /** Null if interrupted before the measurement began. */
  private @Nullable Result measure(BenchRequests requests) throws InterruptedException {
    LoadOperation operation = requests.of(workload, distribution.over(keys));
    if (!interrupted && !warmup.isZero()) {
      time("warming up", start(operation), warmup);
      requests.takeConflicts();
    }
    return interrupted ? null : time("measuring", start(operation), duration);
  }

  private Load start(LoadOperation operation) {
    return rate == null
        ? Load.closedLoop(concurrency, operation)
        : Load.atRate(rate, concurrency, operation);
  }

  private Result time(String name, Load load, Duration length) throws InterruptedException {
    long start = System.nanoTime();
    try (ProgressLine progress = new ProgressLine(console)) {
      long elapsed = 0;
      while (!interrupted && elapsed < length.toNanos()) {
        long opsBefore = load.ops();
        long before = elapsed;
        load.await(Duration.ofNanos(Math.min(TICK_NANOS, length.toNanos() - elapsed)));
        elapsed = System.nanoTime() - start;
        progress.show(
            Wording.format(
                "%s: %.1f of %.1f s, %,.0f a second, %s",
                name,
                elapsed / 1e9,
                length.toMillis() / 1e3,
                (load.ops() - opsBefore) * 1e9 / (elapsed - before),
                Wording.count(load.errors(), "error")));
      }
      return load.finish(patience());
    }
  }

  private Result sweep(String name, Load load, long keys, BooleanSupplier cutShort)
      throws InterruptedException {
    try (ProgressLine progress = new ProgressLine(console)) {
      while (!cutShort.getAsBoolean() && !load.await(Duration.ofNanos(TICK_NANOS))) {
        progress.show(Wording.format("%s %,d of %s", name, load.ops(), Wording.count(keys, "key")));
      }
      return load.finish(patience());
    }
  }

  /** No operation makes more than two calls. */
  private Duration patience() {
    return timeout.multipliedBy(2).plusSeconds(1);
  }

  private void warnOfErrors(String what, Result result) {
    if (result.errors() > 0) {
      String reason = result.firstError().map(BenchCommand::reason).orElse("no answer in time");
      console.warn("chord: " + what + ": " + reason);
    }
  }

  private static String reason(Throwable error) {
    return error instanceof Outcome.FailedException failed
        ? failed.failure().reason()
        : error.toString();
  }

  private void checkOptions() {
    int keysEach = workload == Workload.TXN ? 2 : 1;
    checkRange("--keys", keys, keysEach, 1_000_000_000);
    checkRange("--value-size", valueSize, 0, Limits.MAX_VALUE_BYTES / keysEach);
    checkRange("--concurrency", concurrency, 1, 10_000);
    if (rate != null) {
      checkRange("--rate", rate, 1, 100_000_000);
    }
    require(!duration.isZero(), "--duration must be at least 1ms", "");
    require(
        (long) concurrency * keysEach * valueSize <= MOST_BYTES_IN_FLIGHT,
        "the values in flight must come to at most 256 MiB",
        "Lower --concurrency or --value-size.");
  }

  private static void checkRange(String option, long value, long least, long most) {
    require(
        value >= least && value <= most,
        Wording.format("%s must be from %,d to %,d", option, least, most),
        "");
  }
}

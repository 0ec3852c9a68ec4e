package chord.bench.trial;

import static chord.bench.cluster.Loads.reason;
import static chord.bench.cluster.Loads.runFor;

import chord.bench.report.ComparedStore;
import chord.bench.report.Figures;
import chord.bench.report.Metric;
import chord.bench.report.Workload;
import chord.load.Load;
import chord.load.LoadOperation;
import chord.load.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import org.HdrHistogram.Histogram;

/**
 * Measures loads on one store, and records their figures.
 *
 * @param settling the warm-up of a workload whose code the cluster's own warm-up does not reach
 * @param duration how long a rate is measured
 */
public record Meter(ComparedStore store, Figures figures, Duration settling, Duration duration) {
  /** The warm-up of any other workload. */
  static final Duration LEAD_IN = Duration.ofSeconds(1);

  /** Warms a closed loop up, records its rate and latency, and returns them in a line. */
  String rate(Workload workload, Duration warmUp, int inFlight, LoadOperation operation)
      throws IOException, InterruptedException {
    return recordRate(workload, measure(warmUp, inFlight, operation));
  }

  Result measure(Duration warmUp, int inFlight, LoadOperation operation)
      throws InterruptedException {
    runFor(warmUp, Load.closedLoop(inFlight, operation));
    return runFor(duration, Load.closedLoop(inFlight, operation));
  }

  String recordRate(Workload workload, Result result) throws IOException {
    if (result.ops() == 0) {
      throw new IOException("no request succeeded: " + reason(result));
    }
    record(workload, Metric.RATE, result.opsPerSecond());
    record(workload, Metric.P50, result.millisAt(50));
    record(workload, Metric.P99, result.millisAt(99));
    noteFailures(workload, result);
    return String.format(
        Locale.ROOT,
        "%,.0f a second, p50 %.3f ms, p99 %.3f ms, %d failed",
        result.opsPerSecond(),
        result.millisAt(50),
        result.millisAt(99),
        result.errors());
  }

  /**
   * The median time of a blocking call, repeated after a warm-up that is as long as the reading.
   */
  double medianMillis(Runnable preparation, Runnable call) {
    Histogram times = new Histogram(3);
    for (int pass = 0; pass < 2; pass++) {
      times.reset();
      long end = System.nanoTime() + duration.toNanos();
      do {
        preparation.run();
        long start = System.nanoTime();
        call.run();
        times.recordValue(System.nanoTime() - start);
      } while (System.nanoTime() - end < 0);
    }
    return times.getValueAtPercentile(50) / 1e6;
  }

  void record(Workload workload, Metric metric, double value) {
    figures.add(store, workload, metric, value);
  }

  void noteFailures(Workload workload, Result result) {
    if (result.errors() > 0) {
      problem(
          workload,
          "%d of %d requests failed, such as: %s"
              .formatted(result.errors(), result.sent(), reason(result)));
    }
  }

  void problem(Workload workload, String what) {
    figures.problems.add(store + ", " + workload + ": " + what);
  }
}

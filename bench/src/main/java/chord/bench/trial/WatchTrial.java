package chord.bench.trial;

import chord.bench.cluster.Client;
import chord.bench.cluster.StoreCluster;
import chord.bench.report.Metric;
import chord.bench.report.Workload;
import chord.load.Dataset;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** The watch workloads of a trial. Each records its figures, and returns them in a line. */
final class WatchTrial {
  private static final int WATCHED_KEYS = 300;
  private static final int IDLE_KEYS = 10_000;

  private final StoreCluster cluster;
  private final Meter meter;
  private final Client client;
  private final Dataset data;

  WatchTrial(StoreCluster cluster, Meter meter, Client client, Dataset data) {
    this.cluster = cluster;
    this.meter = meter;
    this.client = client;
    this.data = data;
  }

  String delay() throws IOException, InterruptedException {
    try (Watchers watches = new Watchers(cluster, client, data, WATCHED_KEYS)) {
      watches.open();
      watches.delays(meter.settling());
      Histogram delays = watches.delays(meter.duration());
      double p50 = delays.getValueAtPercentile(50) / 1e6;
      double p99 = delays.getValueAtPercentile(99) / 1e6;
      meter.record(Workload.WATCH, Metric.P50, p50);
      meter.record(Workload.WATCH, Metric.P99, p99);
      return String.format(
          Locale.ROOT, "%,d puts, p50 %.3f ms, p99 %.3f ms", delays.getTotalCount(), p50, p99);
    }
  }

  String idleCpu() throws IOException, InterruptedException {
    try (Watchers watches = new Watchers(cluster, client, data, IDLE_KEYS)) {
      CpuUse without = CpuUse.measure(cluster, meter.settling());
      watches.open();
      CpuUse with = CpuUse.measure(cluster, meter.settling());
      watches.checkAlive();
      Map.of(
              Metric.SERVER_CPU_WITHOUT, without.servers(),
              Metric.SERVER_CPU_WITH, with.servers(),
              Metric.SERVER_CPU_ADDED, with.servers() - without.servers(),
              Metric.CLIENT_CPU_WITHOUT, without.client(),
              Metric.CLIENT_CPU_WITH, with.client(),
              Metric.CLIENT_CPU_ADDED, with.client() - without.client())
          .forEach(
              (metric, percent) ->
                  meter.record(Workload.IDLE_WATCHES, metric, Math.round(percent * 10) / 10.0));
      return String.format(
          Locale.ROOT,
          "servers %.1f%% of a core, and %.1f%% with none",
          with.servers(),
          without.servers());
    }
  }
}

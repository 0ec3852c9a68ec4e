package chord.bench.trial;

import chord.bench.cluster.StoreCluster;
import java.time.Duration;

/**
 * The CPU that processes use, in percent of one core.
 *
 * @param servers all of a cluster's processes together
 * @param client this process
 */
record CpuUse(double servers, double client) {
  /** Lets the processes settle for this long, and then measures for as long again. */
  static CpuUse measure(StoreCluster cluster, Duration time) throws InterruptedException {
    Thread.sleep(time.toMillis());
    long start = System.nanoTime();
    Duration servers = cluster.cpuTime();
    Duration client = ownCpuTime();
    Thread.sleep(time.toMillis());
    client = ownCpuTime().minus(client);
    servers = cluster.cpuTime().minus(servers);
    double onePercent = (System.nanoTime() - start) / 100.0;
    return new CpuUse(servers.toNanos() / onePercent, client.toNanos() / onePercent);
  }

  private static Duration ownCpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }
}

package chord.bench.trial;

import chord.bench.cluster.Client;
import chord.bench.cluster.StoreCluster;
import chord.bench.report.MarkdownReport;
import chord.load.Dataset;
import chord.load.Distribution;
import chord.load.Load;
import chord.load.LoadOperation;
import chord.load.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntSupplier;

/** Far more keys than any cache holds: fills a cluster, uses it, and adds a node under load. */
final class LargeStore {
  private static final int IN_FLIGHT = 64;
  private static final int STEADY_RATE = 1_000;
  private static final Duration STEP = Duration.ofSeconds(10);
  private static final Duration LONGEST = Duration.ofHours(1);

  private final StoreCluster cluster;
  private final Client client;
  private final int keys;
  private final Dataset data = new Dataset("bench/large/", 100);
  private final List<String> findings = new ArrayList<>();

  LargeStore(StoreCluster cluster, Client client, int keys) {
    this.cluster = cluster;
    this.client = client;
    this.keys = keys;
  }

  /** Returns a sentence for each step. */
  List<String> measure() throws IOException, InterruptedException {
    Load fill = Load.sweep(keys, IN_FLIGHT, n -> client.put(data.key(n), data.value()));
    fill.await(LONGEST);
    if (note("Putting %,d new keys".formatted(keys), fill).ops() < keys) {
      throw new IOException("could not write the keys: " + findings);
    }
    IntSupplier any = Distribution.UNIFORM.over(keys);
    LoadOperation get = n -> client.get(data.key(any.getAsInt()));
    LoadOperation put = n -> client.put(data.key(any.getAsInt()), data.value());
    LoadOperation mixed = n -> (n % 2 == 0 ? get : put).start(n);
    // The fill has left compactions to do, and has compiled no code that reads.
    Load warmUp = Load.closedLoop(IN_FLIGHT, get);
    warmUp.await(STEP.multipliedBy(2));
    var unused = warmUp.finish(STEP);
    step("Gets among them", Load.closedLoop(IN_FLIGHT, get));
    step("Puts among them", Load.closedLoop(IN_FLIGHT, put));
    step("Both, at a steady rate", Load.atRate(STEADY_RATE, IN_FLIGHT, mixed));

    Load meanwhile = Load.atRate(STEADY_RATE, IN_FLIGHT, mixed);
    cluster.grow();
    boolean healed = cluster.healsWithin(LONGEST);
    note("The same, from adding a node until the ring is healthy", meanwhile);
    if (!healed) {
      throw new IOException("the ring did not heal: " + findings);
    }
    return findings;
  }

  private void step(String what, Load load) throws IOException, InterruptedException {
    load.await(STEP);
    note(what, load);
  }

  private Result note(String what, Load load) throws IOException, InterruptedException {
    Result result = load.finish(STEP);
    findings.add(
        String.format(
            Locale.ROOT,
            "%s: %d s, %s a second, p50 %s ms, p99 %s ms, %d failed, %s MiB resident a node",
            what,
            result.elapsed().toSeconds(),
            MarkdownReport.number(result.opsPerSecond()),
            MarkdownReport.number(result.millisAt(50)),
            MarkdownReport.number(result.millisAt(99)),
            result.errors(),
            MarkdownReport.number(cluster.meanResidentMebibytes())));
    return result;
  }
}

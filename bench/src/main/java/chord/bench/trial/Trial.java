package chord.bench.trial;

import static chord.bench.cluster.Loads.fill;
import static chord.bench.cluster.Loads.runFor;
import static chord.bench.trial.KeySets.USUAL;
import static chord.bench.trial.Meter.LEAD_IN;

import chord.bench.cluster.Client;
import chord.bench.cluster.StoreCluster;
import chord.bench.report.MarkdownReport;
import chord.bench.report.Metric;
import chord.bench.report.Workload;
import chord.bench.report.Workload.Traffic;
import chord.client.ChordClient;
import chord.load.Load;
import chord.load.LoadOperation;
import chord.load.Result;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One round of one store: its workloads in turn, on a new cluster. */
public final class Trial implements AutoCloseable {
  private final StoreCluster cluster;
  private final Meter meter;
  private final Client client;
  private final KeySets keys;
  private final FaultTrial faults;

  /** The warm-up of the cluster, and of transactions, which bring as much new code. */
  private Duration compiling = LEAD_IN;

  public Trial(StoreCluster cluster, Meter meter) throws IOException, InterruptedException {
    this.cluster = cluster;
    this.meter = meter;
    cluster.restore();
    meter.figures().versions.put(meter.store(), cluster.version());
    this.client = cluster.connect(Optional.empty());
    this.keys = new KeySets(client);
    this.faults = new FaultTrial(cluster, keys, meter);
  }

  /** Gives the JIT compilers of client and servers time to finish. */
  public void warmUp(Duration time) throws IOException, InterruptedException {
    compiling = time;
    runFor(time, Load.closedLoop(USUAL.inFlight(), keys.mixed()));
  }

  /** A put that is quicker than the delay of a sync shows that the store syncs in another way. */
  public String checkPutsWait(Duration delay) throws IOException, InterruptedException {
    Result puts = runFor(LEAD_IN, Load.closedLoop(1, keys.requests(USUAL)));
    String found = "the quickest put took " + MarkdownReport.number(puts.millisAt(0)) + " ms";
    if (puts.millisAt(0) < delay.toNanos() / 1e6) {
      throw new IOException("the delay of syncs does not reach it: " + found);
    }
    return found;
  }

  /** Records the workload's figures, and returns them in a line. */
  public String run(Workload workload) throws IOException, InterruptedException {
    Traffic traffic = workload.traffic;
    if (traffic != null) {
      Duration warmUp = traffic.valueSize() == USUAL.valueSize() ? LEAD_IN : meter.settling();
      return rateAndMemory(workload, warmUp, traffic.inFlight(), keys.requests(traffic));
    }
    LoadOperation other = client.others().get(workload);
    if (other != null) {
      return rateAndMemory(workload, LEAD_IN, USUAL.inFlight(), other);
    }
    return switch (workload) {
      case TABLE_PUT_64 -> tablePuts(workload);
      case INDEX_PUT_64 -> tablePuts(workload, "room");
      case WATCH -> watches().delay();
      case IDLE_WATCHES -> watches().idleCpu();
      case TXN_64 -> twoPuts();
      case TXN_CONTENDED, TXN_INCREMENTS -> transfers(workload);
      case AP_PUT_64, AP_GET_64 -> alwaysWritable(workload);
      case YCSB_A, YCSB_B, YCSB_C, YCSB_D, YCSB_E, YCSB_F ->
          YcsbTrial.run(workload, cluster, meter);
      case KILL, FREEZE -> faults.gap(workload);
      case AP_FREEZE -> faults.longestWait();
      case STOP -> faults.stop();
      case JOIN -> faults.join();
      default -> throw new IllegalArgumentException(meter.store() + " cannot run " + workload);
    };
  }

  /**
   * Runs jobs that {@link Workload#measuresGrowth measure growth}, on a ring that has run no other.
   */
  public void runGrowth(Set<Workload> jobs, int manyKeys, int deletes, Consumer<String> log)
      throws IOException, InterruptedException {
    Set<Workload> ofQueue = EnumSet.of(Workload.QUEUE, Workload.QUEUE_LATER);
    try (ChordClient chord = connectToChord()) {
      if (!ofQueue.containsAll(jobs)) {
        new GrowthTrial(cluster, chord, meter, log).run(Sets.difference(jobs, ofQueue), manyKeys);
      }
      if (ofQueue.stream().anyMatch(jobs::contains)) {
        new QueueTrial(chord, meter, log).run(Sets.intersection(jobs, ofQueue), deletes);
      }
    }
  }

  public void runLarge(int count) throws IOException, InterruptedException {
    new LargeStore(cluster, client, count)
        .measure()
        .forEach(finding -> meter.figures().findings.add(meter.store() + ". " + finding));
  }

  @Override
  public void close() {
    client.close();
  }

  private String rateAndMemory(
      Workload workload, Duration warmUp, int inFlight, LoadOperation operation)
      throws IOException, InterruptedException {
    String line = meter.rate(workload, warmUp, inFlight, operation);
    meter.record(workload, Metric.RESIDENT, cluster.meanResidentMebibytes());
    return line;
  }

  private String tablePuts(Workload workload, String... indexes)
      throws IOException, InterruptedException {
    try (ChordClient chord = connectToChord()) {
      ChatTable table = ChatTable.create(chord, workload.toString(), indexes);
      AtomicLong next = new AtomicLong();
      return meter.rate(
          workload, meter.settling(), USUAL.inFlight(), n -> table.put(next.getAndIncrement()));
    }
  }

  private String twoPuts() throws IOException, InterruptedException {
    try (TransactionRequests transactions = new TransactionRequests(cluster)) {
      LoadOperation operation = transactions.twoPuts(keys.usual(), USUAL.keys());
      return meter.rate(Workload.TXN_64, compiling, USUAL.inFlight(), operation);
    }
  }

  private String transfers(Workload workload) throws IOException, InterruptedException {
    try (TransactionRequests transactions = new TransactionRequests(cluster)) {
      transactions.openAccounts();
      LoadOperation transfer =
          workload == Workload.TXN_CONTENDED
              ? transactions.transferByReads()
              : transactions.transferByIncrements();
      Result result = meter.measure(LEAD_IN, USUAL.inFlight(), transfer);
      String line = meter.recordRate(workload, result);
      // A transfer that failed may yet commit, between the reads of the total.
      if (result.errors() == 0) {
        transactions.checkTotal();
      }
      return line;
    }
  }

  private String alwaysWritable(Workload workload) throws IOException, InterruptedException {
    try (AlwaysWritableRequests requests =
        new AlwaysWritableRequests(cluster, keys.usual(), USUAL.keys())) {
      fill(USUAL.keys(), USUAL.inFlight(), requests.fill());
      LoadOperation operation = workload == Workload.AP_PUT_64 ? requests.put() : requests.get();
      return meter.rate(workload, meter.settling(), USUAL.inFlight(), operation);
    }
  }

  private ChordClient connectToChord() {
    return ChordClient.connect(cluster.addresses().toArray(String[]::new));
  }

  private WatchTrial watches() throws IOException, InterruptedException {
    return new WatchTrial(cluster, meter, client, keys.usual());
  }
}

package chord.bench.trial;

import static chord.bench.cluster.Loads.PATIENCE;
import static chord.bench.cluster.Loads.fill;
import static chord.bench.cluster.Loads.runFor;
import static chord.bench.trial.KeySets.USUAL;
import static chord.bench.trial.Meter.LEAD_IN;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import chord.bench.cluster.Client;
import chord.bench.cluster.Member;
import chord.bench.cluster.StoreCluster;
import chord.bench.report.MarkdownReport;
import chord.bench.report.Metric;
import chord.bench.report.Workload;
import chord.load.Dataset;
import chord.load.Load;
import chord.load.LoadOperation;
import chord.load.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The workloads in which a node is lost, stopped or added. Each returns its figure in a line. */
final class FaultTrial {
  /** A gap that has not ended by then is recorded as infinite. */
  private static final Duration LONGEST_GAP = Duration.ofSeconds(15);

  private static final Duration DEADLINE = Duration.ofMillis(100);

  /** Long enough for the failure detector, and for the takeover that follows it. */
  private static final Duration FROZEN = Duration.ofSeconds(5);

  private static final Duration JOINING = Duration.ofSeconds(25);

  /** Enough that answers which were already on their way cannot pass for a recovery. */
  private static final int RECOVERED_OPS = 20;

  private interface Disturbance {
    void cause() throws IOException, InterruptedException;
  }

  private final StoreCluster cluster;
  private final KeySets keys;
  private final Meter meter;

  FaultTrial(StoreCluster cluster, KeySets keys, Meter meter) {
    this.cluster = cluster;
    this.keys = keys;
    this.meter = meter;
  }

  /** One writer of one key, who gives each try a deadline, while that key's leader is lost. */
  String gap(Workload workload) throws IOException, InterruptedException {
    Dataset data = keys.usual();
    byte[] key = data.key(0);
    try (Client impatient = cluster.connect(Optional.of(DEADLINE))) {
      LoadOperation put =
          n -> impatient.put(key, data.value()).orTimeout(DEADLINE.toMillis(), MILLISECONDS);
      if (runFor(LEAD_IN.multipliedBy(2), Load.closedLoop(1, put)).ops() == 0) {
        throw new IOException("no write met its deadline even before the fault");
      }
      Member leader = cluster.member(cluster.leaderOf(key));
      Load load = Load.closedLoop(1, put);
      boolean recovered;
      Result result;
      try {
        load.await(DEADLINE);
        if (workload == Workload.FREEZE) {
          leader.freeze();
        } else {
          leader.kill();
        }
        long before = load.ops();
        recovered = within(LONGEST_GAP, () -> load.ops() >= before + RECOVERED_OPS);
        load.await(LEAD_IN);
      } finally {
        result = load.finish(PATIENCE);
        leader.kill();
      }
      double millis = recovered ? result.longestGap().toNanos() / 1e6 : Double.POSITIVE_INFINITY;
      meter.record(workload, Metric.GAP, millis);
      return "longest gap " + MarkdownReport.number(millis) + " ms";
    }
  }

  /** One writer of one always-writable key, with the usual timeout, whose key's leader freezes. */
  String longestWait() throws IOException, InterruptedException {
    Dataset data = keys.usual();
    try (AlwaysWritableRequests requests = new AlwaysWritableRequests(cluster, data, 1)) {
      fill(1, 1, requests.fill());
      runFor(LEAD_IN.multipliedBy(2), Load.closedLoop(1, requests.put()));
      Member leader = cluster.member(cluster.leaderOf(data.key(0)));
      Load load = Load.closedLoop(1, requests.put());
      Result result;
      try {
        load.await(DEADLINE);
        leader.freeze();
        load.await(FROZEN);
      } finally {
        result = load.finish(PATIENCE);
        leader.kill();
      }
      meter.noteFailures(Workload.AP_FREEZE, result);
      double millis =
          result.ops() == result.sent() ? result.millisAt(100) : Double.POSITIVE_INFINITY;
      meter.record(Workload.AP_FREEZE, Metric.LONGEST_WAIT, millis);
      return "longest wait " + MarkdownReport.number(millis) + " ms";
    }
  }

  String stop() throws IOException, InterruptedException {
    return failuresDuring(Workload.STOP, this::stopNode);
  }

  String join() throws IOException, InterruptedException {
    return failuresDuring(Workload.JOIN, this::addNode);
  }

  private String failuresDuring(Workload workload, Disturbance disturbance)
      throws IOException, InterruptedException {
    Load load = Load.closedLoop(USUAL.inFlight(), keys.mixed());
    Result result;
    try {
      load.await(LEAD_IN);
      disturbance.cause();
      load.await(LEAD_IN);
    } finally {
      result = load.finish(PATIENCE);
    }
    meter.record(workload, Metric.FAILED, (double) result.errors());
    meter.noteFailures(workload, result);
    return String.format(Locale.ROOT, "%,d of %,d failed", result.errors(), result.sent());
  }

  /** The first node, which a client that does not route would be talking to. */
  private void stopNode() throws IOException, InterruptedException {
    Member member = cluster.member(0);
    member.askToStop();
    if (!within(PATIENCE, () -> !member.isAlive())) {
      member.kill();
      throw new IOException("the node did not stop");
    }
  }

  private void addNode() throws IOException, InterruptedException {
    cluster.grow();
    if (!cluster.healsWithin(JOINING)) {
      meter.problem(Workload.JOIN, "measured only for its first " + JOINING.toSeconds() + " s");
    }
  }

  private static boolean within(Duration time, BooleanSupplier done) throws InterruptedException {
    long deadline = System.nanoTime() + time.toNanos();
    while (!done.getAsBoolean() && System.nanoTime() - deadline < 0) {
      Thread.sleep(50);
    }
    return done.getAsBoolean();
  }
}

package chord.bench.trial;

import static chord.bench.trial.KeySets.USUAL;
import static com.google.common.base.Preconditions.checkState;
import static com.google.protobuf.ByteString.copyFromUtf8;
import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.bench.cluster.Loads;
import chord.bench.cluster.StoreCluster;
import chord.bench.report.Metric;
import chord.bench.report.Workload;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.load.Dataset;
import chord.load.Load;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.ListKeysRequest;
import chord.proto.v1.PutRequest;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.spy.memcached.MemcachedClient;

/** Whether a small job on a ring costs more beside many keys that have nothing to do with it. */
public final class GrowthTrial {
  /** The smaller size, of which half are the keys of the warm-up. */
  public static final int FEW_KEYS = 20_000;

  private static final int JOB_KEYS = 10;
  private static final int SETS_PER_SECOND = 5;
  private static final int TTL_MILLIS = 1_000;
  private static final int BATCH = 500;
  private static final Duration LONGEST_FLUSH = Duration.ofMinutes(1);

  private final StoreCluster cluster;
  private final ChordClient client;
  private final Meter meter;
  private final Consumer<String> log;
  private final Dataset data = new Dataset("bench/unrelated/", USUAL.valueSize());
  private int keys = USUAL.keys();

  GrowthTrial(StoreCluster cluster, ChordClient client, Meter meter, Consumer<String> log) {
    this.cluster = cluster;
    this.client = client;
    this.meter = meter;
    this.log = log;
  }

  /** A ring only grows, so every job runs at the smaller size before any runs at the larger. */
  void run(Set<Workload> jobs, int manyKeys) throws IOException, InterruptedException {
    runAt(FEW_KEYS, Metric.BESIDE_LITTLE, jobs);
    runAt(manyKeys, Metric.BESIDE_MUCH, jobs);
  }

  private void runAt(int size, Metric metric, Set<Workload> jobs)
      throws IOException, InterruptedException {
    fillTo(size);
    for (Workload job : jobs) {
      double cost =
          switch (job) {
            case LIST -> listMillis();
            case FLUSH -> flushMillis();
            default -> expiryCpu();
          };
      meter.record(job, metric, cost);
      log.accept(String.format(Locale.ROOT, "%s among %,d keys: %.3f", job, size, cost));
    }
  }

  private void fillTo(int size) throws IOException, InterruptedException {
    int first = keys;
    Loads.fill(
        (size - first + BATCH - 1) / BATCH,
        4,
        number -> {
          BatchPutRequest.Builder batch = BatchPutRequest.newBuilder();
          long start = first + number * BATCH;
          for (long n = start; n < Math.min(size, start + BATCH); n++) {
            batch
                .addEntriesBuilder()
                .setKey(unsafeWrap(data.key(n)))
                .setValue(unsafeWrap(data.value()));
          }
          return client.async().batchPut(batch.build()).thenAccept(Loads::checkWritten);
        });
    keys = size;
  }

  private double listMillis() {
    for (int n = 0; n < JOB_KEYS; n++) {
      client.put("bench/listed/" + n, "value").orThrow();
    }
    return meter.medianMillis(() -> {}, this::list);
  }

  private void list() {
    ListKeysRequest.Builder request =
        ListKeysRequest.newBuilder().setPrefix(copyFromUtf8("bench/listed/"));
    int found = 0;
    do {
      var page = client.listKeys(request.build()).orThrow();
      found += page.getKeysCount();
      request.setStartAfter(page.getNextStartAfter());
    } while (!request.getStartAfter().isEmpty());
    checkState(found == JOB_KEYS, "a listing found %s keys", found);
  }

  private double flushMillis() throws IOException {
    List<String> items = IntStream.range(0, JOB_KEYS).mapToObj(n -> "bench/flushed/" + n).toList();
    MemcachedClient memcached = cluster.connectToMemcached(LONGEST_FLUSH);
    try {
      double millis =
          meter.medianMillis(
              () -> items.forEach(item -> await(memcached.set(item, 0, "value"))),
              () -> await(memcached.flush()));
      checkState(memcached.getBulk(items).isEmpty(), "flush_all left items");
      return millis;
    } finally {
      memcached.shutdown();
    }
  }

  /** Of all nodes together, with what they use when idle. */
  private double expiryCpu() throws InterruptedException {
    Load sets =
        Load.atRate(
            SETS_PER_SECOND,
            USUAL.inFlight(),
            n -> {
              PutRequest.Builder put = PutRequest.newBuilder().setTtlMillis(TTL_MILLIS);
              put.setKey(copyFromUtf8("bench/expiring/" + n)).setValue(unsafeWrap(data.value()));
              return client.async().put(put.build()).thenApply(Outcome::orThrow);
            });
    try {
      return CpuUse.measure(cluster, meter.settling()).servers();
    } finally {
      meter.noteFailures(Workload.EXPIRY, sets.finish(Loads.PATIENCE));
    }
  }

  private static void await(Future<Boolean> request) {
    try {
      checkState(
          Uninterruptibles.getUninterruptibly(request, LONGEST_FLUSH),
          "a memcached command failed");
    } catch (ExecutionException | TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }
}

package chord.bench.trial;

import chord.bench.cluster.Loads;
import chord.bench.cluster.StoreCluster;
import chord.bench.report.Workload;
import chord.ycsb.RecordDb;
import chord.ycsb.RecordStore;
import chord.ycsb.StandardWorkload;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteIterator;
import site.ycsb.Status;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/**
 * One of YCSB's workloads, on a new table. YCSB's own code chooses the operations, keys and values.
 * The timing is this benchmark's, as for every other workload.
 */
final class YcsbTrial extends RecordDb {
  private static final int THREADS = 64;
  private static final int RECORDS = 10_000;

  /** The run ends by time. YCSB only uses this to guess how many keys will be inserted. */
  private static final int EXPECTED_OPERATIONS = 100_000;

  private final RecordStore store;

  private YcsbTrial(RecordStore store) {
    this.store = store;
  }

  static String run(Workload workload, StoreCluster cluster, Meter meter)
      throws IOException, InterruptedException {
    CoreWorkload core = coreOf(workload);
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (RecordStore store = cluster.connectForRecords()) {
      YcsbTrial db = new YcsbTrial(store);
      Loads.fill(
          RECORDS,
          THREADS,
          n -> CompletableFuture.runAsync(() -> core.doInsert(db, null), threads));
      return meter.rate(
          workload,
          meter.settling(),
          THREADS,
          n -> CompletableFuture.runAsync(() -> core.doTransaction(db, null), threads));
    } finally {
      threads.shutdownNow();
    }
  }

  /** YCSB reads only records that it has written, but does not mind if one is missing. */
  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    Status status = super.read(table, key, fields, result);
    return status.isOk() ? status : failed(new IllegalStateException(key + " is missing"));
  }

  @Override
  protected RecordStore store() {
    return store;
  }

  /** So that the load counts it. */
  @Override
  protected Status failed(RuntimeException failure) {
    throw failure;
  }

  private static CoreWorkload coreOf(Workload workload) throws IOException {
    String letter = workload.name().replace("YCSB_", "");
    Properties properties = StandardWorkload.valueOf(letter).properties();
    properties.setProperty("table", letter);
    properties.setProperty("recordcount", Integer.toString(RECORDS));
    properties.setProperty("operationcount", Integer.toString(EXPECTED_OPERATIONS));
    Measurements.setProperties(properties);
    CoreWorkload core = new CoreWorkload();
    try {
      core.init(properties);
    } catch (WorkloadException e) {
      throw new IOException(e);
    }
    return core;
  }
}

package chord.bench.trial;

import static com.google.common.base.Preconditions.checkState;

import chord.bench.cluster.Loads;
import chord.bench.report.Metric;
import chord.bench.report.Workload;
import chord.client.ChordClient;
import chord.client.Items;
import chord.proto.v1.ItemPage;
import chord.proto.v1.StoredItem;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;

/** Whether a partition's first item takes longer to find once many before it have been deleted. */
final class QueueTrial {
  /** Time enough for the ring to purge the tombstones. */
  private static final Duration LATER = Duration.ofSeconds(30);

  private static final int LEFT = 1_000;
  private static final int BATCH = 250;

  private final ChatTable table;
  private final Meter meter;
  private final Consumer<String> log;

  /** The queue is the messages of one user, in a new table. */
  QueueTrial(ChordClient client, Meter meter, Consumer<String> log) throws InterruptedException {
    this.table = ChatTable.create(client, "queue");
    this.meter = meter;
    this.log = log;
  }

  void run(Set<Workload> jobs, int deletes) throws IOException, InterruptedException {
    inBatches(deletes + LEFT, table::putAll);
    double before = firstItemMillis(0);
    inBatches(deletes, table::deleteAll);
    long deleted = System.nanoTime();
    // A median would hide a first query that does the work for the rest.
    findFirstItem(deletes);
    log.accept(
        String.format(
            Locale.ROOT,
            "the first query after the deletes: %.3f ms",
            (System.nanoTime() - deleted) / 1e6));
    for (Workload job : jobs) {
      if (job == Workload.QUEUE_LATER) {
        TimeUnit.NANOSECONDS.sleep(deleted + LATER.toNanos() - System.nanoTime());
      }
      double after = firstItemMillis(deletes);
      meter.record(job, Metric.BESIDE_LITTLE, before);
      meter.record(job, Metric.BESIDE_MUCH, after);
      log.accept(
          String.format(
              Locale.ROOT, "%s: %.3f ms, and %.3f before the deletes", job, after, before));
    }
  }

  private double firstItemMillis(int place) {
    return meter.medianMillis(() -> {}, () -> findFirstItem(place));
  }

  private void findFirstItem(int place) {
    List<StoredItem> items = new ArrayList<>();
    for (ItemPage page :
        table.client().tables().pages(table.partition("", 0).setLimit(1).build())) {
      items.addAll(page.getItemsList());
    }
    checkState(
        items.size() == 1
            && items.get(0).getAttributesOrThrow("time").equals(Items.value(messageAt(place))),
        "the queue starts with %s",
        items);
  }

  /** From the head of the queue on, one batch at a time. */
  private static void inBatches(int count, Function<LongStream, CompletableFuture<?>> write)
      throws IOException, InterruptedException {
    Loads.fill(
        (count + BATCH - 1) / BATCH,
        1,
        n ->
            write.apply(
                LongStream.range(n * BATCH, Math.min(count, (n + 1) * BATCH))
                    .map(QueueTrial::messageAt)));
  }

  private static long messageAt(long place) {
    return place * ChatTable.PARTITIONS;
  }
}

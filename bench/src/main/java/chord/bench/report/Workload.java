package chord.bench.report;

import static chord.bench.report.ComparedStore.CHORD;
import static chord.bench.report.ComparedStore.CHORD_DYNAMODB;
import static chord.bench.report.ComparedStore.DYNALITE;
import static chord.bench.report.ComparedStore.ETCD;
import static chord.bench.report.ComparedStore.HAZELCAST;
import static chord.bench.report.ComparedStore.RATIS;
import static chord.bench.report.ComparedStore.ZOOKEEPER;

import com.google.errorprone.annotations.Immutable;
import java.util.EnumSet;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What is measured, in the order that a trial runs it. */
public enum Workload {
  PUT_64("put, 64 in flight", new Traffic(true, 64, 10_000, 100)),
  GET_64("get, 64 in flight", new Traffic(false, 64, 10_000, 100)),
  PUT_1024("put, 1,024 in flight", new Traffic(true, 1_024, 10_000, 100)),
  GET_1024("get, 1,024 in flight", new Traffic(false, 1_024, 10_000, 100)),
  HOT("put to one key, 64 in flight", new Traffic(true, 64, 1, 100)),
  PUT_1("put, 1 in flight", new Traffic(true, 1, 10_000, 100)),
  GET_1("get, 1 in flight", new Traffic(false, 1, 10_000, 100)),
  TABLE_PUT_64("table put with no index, 64 in flight", null),
  INDEX_PUT_64("table put with one index, 64 in flight", null),
  PUT_64K("put 64 KiB, 16 in flight", new Traffic(true, 16, 1_000, 64 << 10)),
  GET_64K("get 64 KiB, 16 in flight", new Traffic(false, 16, 1_000, 64 << 10)),
  PUT_1M("put 1 MiB, 4 in flight", new Traffic(true, 4, 64, 1 << 20)),
  GET_1M("get 1 MiB, 4 in flight", new Traffic(false, 4, 64, 1 << 20)),
  ADD_64("update with ADD, 64 in flight", null),
  QUERY_64("query of 20 items, 64 in flight", null),
  AP_PUT_64("always-writable put, 64 in flight", null),
  AP_GET_64("always-writable get, 64 in flight", null),
  WATCH("from a put to its watcher", null),
  IDLE_WATCHES("10,000 idle watches", null),
  TXN_64("transaction, 64 in flight", null),
  TXN_CONTENDED("transfer, 64 on four keys", null),
  TXN_INCREMENTS("increments, 64 on four keys", null),
  YCSB_A("YCSB A: half reads, half updates", null),
  YCSB_B("YCSB B: 95% reads, 5% updates", null),
  YCSB_C("YCSB C: only reads", null),
  YCSB_D("YCSB D: 95% reads of the latest, 5% inserts", null),
  YCSB_E("YCSB E: 95% scans, 5% inserts", null),
  YCSB_F("YCSB F: half reads, half read-modify-writes", null),
  KILL("kill -9", null),
  FREEZE("SIGSTOP", null),
  AP_FREEZE("always-writable put, SIGSTOP", null),
  STOP("a clean stop", null),
  JOIN("a join", null),
  LIST("listing 10 keys by prefix, ms", null),
  FLUSH("flush_all of 10 items, ms", null),
  EXPIRY("five expiring sets a second, % of a core", null),
  QUEUE("the first item of a queue, ms", null),
  QUEUE_LATER("the first item of a queue, 30 s after the deletes, ms", null);

  /** A closed loop of puts or of gets, on uniformly chosen keys. */
  @Immutable
  public record Traffic(boolean puts, int inFlight, int keys, int valueSize) {}

  private static final int MOST_ITEM_BYTES = 400 << 10;

  final String title;

  /** Null for those that are not plain puts or gets. */
  public final @Nullable Traffic traffic;

  Workload(String title, @Nullable Traffic traffic) {
    this.title = title;
    this.traffic = traffic;
  }

  /** Whether it is a job whose cost is compared beside little and much unrelated data. */
  public boolean measuresGrowth() {
    return EnumSet.range(LIST, QUEUE_LATER).contains(this);
  }

  public boolean appliesTo(ComparedStore store) {
    boolean dynamoDb = store == CHORD_DYNAMODB || store == DYNALITE;
    if (traffic != null) {
      return !dynamoDb || traffic.valueSize() < MOST_ITEM_BYTES;
    }
    return switch (this) {
      case ADD_64, QUERY_64 -> dynamoDb;
      case KILL, FREEZE, YCSB_A, YCSB_B, YCSB_C, YCSB_D, YCSB_F ->
          EnumSet.of(CHORD, ETCD, HAZELCAST, ZOOKEEPER, RATIS).contains(store);
      case WATCH, IDLE_WATCHES, TXN_64, TXN_CONTENDED, YCSB_E -> store == CHORD || store == ETCD;
      default -> store == CHORD;
    };
  }

  /** Its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

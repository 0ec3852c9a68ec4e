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
  KILL("kill -9", null),
  FREEZE("SIGSTOP", null),
  AP_FREEZE("always-writable put, SIGSTOP", null),
  STOP("a clean stop", null),
  JOIN("a join", null);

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

  public boolean appliesTo(ComparedStore store) {
    boolean dynamoDb = store == CHORD_DYNAMODB || store == DYNALITE;
    if (traffic != null) {
      return !dynamoDb || traffic.valueSize() < MOST_ITEM_BYTES;
    }
    return switch (this) {
      case ADD_64, QUERY_64 -> dynamoDb;
      case KILL, FREEZE -> EnumSet.of(CHORD, ETCD, HAZELCAST, ZOOKEEPER, RATIS).contains(store);
      case WATCH, IDLE_WATCHES, TXN_64, TXN_CONTENDED -> store == CHORD || store == ETCD;
      default -> store == CHORD;
    };
  }

  /** Its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

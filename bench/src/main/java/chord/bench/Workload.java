package chord.bench;

import com.google.errorprone.annotations.Immutable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What is measured, in the order that a trial runs it. */
enum Workload {
  PUT_64("put, 64 in flight", new Traffic(true, 64, 10_000, 100)),
  GET_64("get, 64 in flight", new Traffic(false, 64, 10_000, 100)),
  HOT("put to one key, 64 in flight", new Traffic(true, 64, 1, 100)),
  PUT_1("put, 1 in flight", new Traffic(true, 1, 10_000, 100)),
  GET_1("get, 1 in flight", new Traffic(false, 1, 10_000, 100)),
  PUT_64K("put 64 KiB, 16 in flight", new Traffic(true, 16, 1_000, 64 << 10)),
  GET_64K("get 64 KiB, 16 in flight", new Traffic(false, 16, 1_000, 64 << 10)),
  PUT_1M("put 1 MiB, 4 in flight", new Traffic(true, 4, 64, 1 << 20)),
  GET_1M("get 1 MiB, 4 in flight", new Traffic(false, 4, 64, 1 << 20)),
  WATCH("from a put to its watcher", null),
  IDLE_WATCHES("10,000 idle watches", null),
  TXN_64("transaction, 64 in flight", null),
  TXN_CONTENDED("transfer, 64 on four keys", null),
  TXN_INCREMENTS("increments, 64 on four keys", null),
  KILL("kill -9", null),
  FREEZE("SIGSTOP", null),
  STOP("a clean stop", null),
  JOIN("a join", null);

  /** A closed loop of puts or of gets, on uniformly chosen keys. */
  @Immutable
  record Traffic(boolean puts, int inFlight, int keys, int valueSize) {}

  final String title;

  /** Null for those that are not plain puts or gets. */
  final @Nullable Traffic traffic;

  Workload(String title, @Nullable Traffic traffic) {
    this.title = title;
    this.traffic = traffic;
  }

  boolean appliesTo(ComparedStore store) {
    return switch (store) {
      case CHORD -> true;
      case ETCD -> this != TXN_INCREMENTS && this != STOP && this != JOIN;
      case HAZELCAST -> traffic != null || this == KILL || this == FREEZE;
      case CHORD_MEMCACHED, MEMCACHED -> traffic != null;
    };
  }

  /** Its name on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}

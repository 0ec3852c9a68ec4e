package chord.adapter.memcached;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import chord.core.replication.Outcome;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.LongSupplier;

/** What this node's memcached clients have done since it started, under memcached's names. */
final class Stats {
  /** Clients read the number to learn which commands they may send, and some take no suffix. */
  static final String VERSION = "1.6.18";

  enum Counter {
    TOTAL_CONNECTIONS,
    REJECTED_CONNECTIONS,
    CMD_GET,
    CMD_SET,
    CMD_FLUSH,
    CMD_TOUCH,
    GET_HITS,
    GET_MISSES,
    DELETE_MISSES,
    DELETE_HITS,
    INCR_MISSES,
    INCR_HITS,
    DECR_MISSES,
    DECR_HITS,
    CAS_MISSES,
    CAS_HITS,
    CAS_BADVAL,
    TOUCH_HITS,
    TOUCH_MISSES,
    BYTES_READ,
    BYTES_WRITTEN,
    /** Not memcached's. It counts also those that noreply hid. */
    FAILED_COMMANDS
  }

  private final LongSupplier clock;
  private final int itemLimit;
  private final int maxConnections;
  private final LongSupplier nanoTime;
  private final long startedAt;
  private final Map<Counter, long[]> counts = new EnumMap<>(Counter.class);
  private int connections;

  Stats(LongSupplier clock, LongSupplier nanoTime, int itemLimit, int maxConnections) {
    this.maxConnections = maxConnections;
    this.clock = clock;
    this.itemLimit = itemLimit;
    this.nanoTime = nanoTime;
    this.startedAt = nanoTime.getAsLong();
    reset();
  }

  int connections() {
    return connections;
  }

  void opened() {
    connections++;
    count(Counter.TOTAL_CONNECTIONS);
  }

  void closed() {
    connections--;
  }

  void add(Counter counter, long amount) {
    requireNonNull(counts.get(counter))[0] += amount;
  }

  void count(Counter counter) {
    add(counter, 1);
  }

  void countIf(boolean happened, Counter counter) {
    add(counter, happened ? 1 : 0);
  }

  void countEdit(Outcome outcome, Counter hits, Counter misses) {
    countIf(outcome instanceof Outcome.Written || outcome instanceof Outcome.Edited, hits);
    countIf(outcome instanceof Outcome.NotFound, misses);
  }

  void countArithmetic(Outcome outcome, boolean down) {
    countEdit(
        outcome,
        down ? Counter.DECR_HITS : Counter.INCR_HITS,
        down ? Counter.DECR_MISSES : Counter.INCR_MISSES);
  }

  /** Answers "stats", with its argument or an empty one. There are no slabs to list. */
  Reply report(String topic) {
    return switch (topic) {
      case "" -> list(general());
      case "settings" -> list(settings());
      case "items", "slabs" -> Reply.END;
      case "reset" -> {
        reset();
        yield Reply.line("RESET");
      }
      default -> Reply.ERROR;
    };
  }

  private void reset() {
    for (Counter counter : Counter.values()) {
      counts.put(counter, new long[1]);
    }
  }

  private List<String> general() {
    List<String> lines = new ArrayList<>();
    lines.add("pid " + ProcessHandle.current().pid());
    lines.add("uptime " + (nanoTime.getAsLong() - startedAt) / 1_000_000_000);
    lines.add("time " + clock.getAsLong() / 1000);
    lines.add("version " + VERSION);
    lines.add("max_connections " + maxConnections);
    lines.add("curr_connections " + connections);
    counts.forEach(
        (name, count) -> lines.add(name.name().toLowerCase(Locale.ROOT) + " " + count[0]));
    lines.add("evictions 0");
    return lines;
  }

  private List<String> settings() {
    return List.of(
        "maxconns " + maxConnections,
        "item_size_max " + itemLimit,
        "evictions off",
        "cas_enabled yes",
        "binding_protocol ascii");
  }

  private static Reply list(List<String> lines) {
    return Reply.line(
        lines.stream().map(line -> "STAT " + line + Reply.CRLF).collect(joining()) + "END");
  }
}

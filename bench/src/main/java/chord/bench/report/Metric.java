package chord.bench.report;

import java.util.EnumSet;
import java.util.Set;

/** A quantity that the benchmark measures. */
public enum Metric {
  RATE("Requests a second"),
  P50("Median latency, ms"),
  P99("99th percentile of latency, ms"),
  GAP("Longest gap in writes, ms"),
  LONGEST_WAIT("Longest wait of a write, ms"),
  FAILED("Failed requests"),
  RESIDENT("Resident memory of the mean node, MiB"),
  BESIDE_LITTLE("Beside little"),
  BESIDE_MUCH("Beside much"),
  SERVER_CPU_WITHOUT("All servers, with no watch"),
  SERVER_CPU_WITH("All servers, with 10,000 idle watches"),
  SERVER_CPU_ADDED("All servers, added by the watches"),
  CLIENT_CPU_WITHOUT("The client, with no watch"),
  CLIENT_CPU_WITH("The client, with 10,000 idle watches"),
  CLIENT_CPU_ADDED("The client, added by the watches");

  /** Those that have a table each, with a column for each store. */
  static Set<Metric> compared() {
    return EnumSet.range(RATE, RESIDENT);
  }

  /** Those of idle watches, in percent of a core. They are the rows of one table. */
  static Set<Metric> cpu() {
    return EnumSet.range(SERVER_CPU_WITHOUT, CLIENT_CPU_ADDED);
  }

  final String title;

  Metric(String title) {
    this.title = title;
  }
}

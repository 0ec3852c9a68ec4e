package chord.bench.report;

import static chord.bench.report.ComparedStore.CHORD;
import static chord.bench.report.ComparedStore.CHORD_DYNAMODB;
import static chord.bench.report.ComparedStore.CHORD_MEMCACHED;
import static chord.bench.report.ComparedStore.DYNALITE;
import static chord.bench.report.ComparedStore.ETCD;
import static chord.bench.report.ComparedStore.HAZELCAST;
import static chord.bench.report.ComparedStore.RATIS;
import static chord.bench.report.ComparedStore.ZOOKEEPER;
import static chord.bench.report.MarkdownReport.number;
import static chord.bench.report.Metric.GAP;
import static chord.bench.report.Metric.P50;
import static chord.bench.report.Metric.P99;
import static chord.bench.report.Metric.RATE;
import static chord.bench.report.Metric.SERVER_CPU_ADDED;
import static chord.bench.report.Workload.ADD_64;
import static chord.bench.report.Workload.FREEZE;
import static chord.bench.report.Workload.GET_1;
import static chord.bench.report.Workload.GET_1024;
import static chord.bench.report.Workload.GET_64;
import static chord.bench.report.Workload.HOT;
import static chord.bench.report.Workload.IDLE_WATCHES;
import static chord.bench.report.Workload.JOIN;
import static chord.bench.report.Workload.KILL;
import static chord.bench.report.Workload.PUT_1;
import static chord.bench.report.Workload.PUT_1024;
import static chord.bench.report.Workload.PUT_1M;
import static chord.bench.report.Workload.PUT_64;
import static chord.bench.report.Workload.PUT_64K;
import static chord.bench.report.Workload.QUERY_64;
import static chord.bench.report.Workload.STOP;
import static chord.bench.report.Workload.TXN_64;
import static chord.bench.report.Workload.WATCH;

import chord.bench.report.Figures.Spread;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * A bound on one of chord's figures: a rate must reach it, and anything else stay within it.
 *
 * @param required whether the project holds itself to it, rather than aims for it
 * @param unit what the bound is counted in, such as "× etcd"
 */
record Target(
    String title,
    boolean required,
    Metric metric,
    double bound,
    String unit,
    Function<Figures, Optional<Double>> reading) {

  static final List<Target> ALL =
      List.of(
          must(PUT_64, RATE, 5),
          aim(PUT_64, RATE, 1, HAZELCAST),
          must(GET_64, RATE, 9),
          aim(GET_64, RATE, 1, HAZELCAST),
          relative(true, PUT_1024, RATE, 1, HAZELCAST),
          relative(true, GET_1024, RATE, 1, HAZELCAST),
          besideTheBetter(true, PUT_64, 1),
          besideTheBetter(false, PUT_64, 2),
          besideTheBetter(true, GET_64, 1),
          besideTheBetter(false, GET_64, 2),
          must(PUT_64K, RATE, 2),
          aim(PUT_64K, RATE, 0.5, HAZELCAST),
          must(PUT_1M, RATE, 2),
          aim(PUT_1M, RATE, 0.5, HAZELCAST),
          ofPlain(true, Workload.TABLE_PUT_64, 0.7, PUT_64),
          ofPlain(false, Workload.TABLE_PUT_64, 0.9, PUT_64),
          ofPlain(true, Workload.INDEX_PUT_64, 0.3, PUT_64),
          ofPlain(false, Workload.INDEX_PUT_64, 0.45, PUT_64),
          must(PUT_1, P50, 0.5),
          aim(PUT_1, P50, 1.5, HAZELCAST),
          must(GET_1, P50, 0.5),
          aim(GET_1, P50, 1.5, HAZELCAST),
          must(PUT_64, P99, 0.5),
          aim(PUT_64, P99, 1, HAZELCAST),
          must(GET_64, P99, 0.5),
          aim(GET_64, P99, 1, HAZELCAST),
          must(TXN_64, RATE, 2),
          must(WATCH, P50, 1),
          new Target(
              "CPU that " + IDLE_WATCHES.title + " add to the servers",
              true,
              SERVER_CPU_ADDED,
              2,
              "% of a core",
              f -> f.median(CHORD, IDLE_WATCHES, SERVER_CPU_ADDED)),
          must(KILL, GAP, 1 / 3.0),
          new Target(title(KILL, GAP), false, GAP, 100, " ms", f -> f.median(CHORD, KILL, GAP)),
          must(FREEZE, GAP, 2),
          aim(FREEZE, GAP, 1, ETCD),
          new Target(
              title(HOT, RATE),
              true,
              RATE,
              1,
              "× uniform",
              f -> ratio(f, HOT, RATE, CHORD, PUT_64)),
          ofPlain(true, Workload.AP_PUT_64, 0.5, PUT_64),
          ofPlain(true, Workload.AP_GET_64, 0.5, GET_64),
          new Target(
              title(Workload.AP_FREEZE, Metric.LONGEST_WAIT),
              true,
              Metric.LONGEST_WAIT,
              300,
              " ms",
              f -> f.of(CHORD, Workload.AP_FREEZE, Metric.LONGEST_WAIT).map(Spread::most)),
          throughMemcached(PUT_64),
          throughMemcached(GET_64),
          throughDynamoDb(PUT_64),
          throughDynamoDb(GET_64),
          throughDynamoDb(ADD_64),
          throughDynamoDb(QUERY_64),
          noFailures(STOP),
          noFailures(JOIN));

  /** Its row in the report, given what was measured. */
  List<String> verdict(double value) {
    boolean met = metric == RATE ? value >= bound : value <= bound;
    return List.of(
        title,
        required ? "must" : "aim",
        (metric == RATE ? "≥ " : "≤ ") + number(bound) + unit,
        number(value) + unit,
        met ? "yes" : "**no**");
  }

  private static Target must(Workload workload, Metric metric, double timesEtcd) {
    return relative(true, workload, metric, timesEtcd, ETCD);
  }

  private static Target aim(Workload workload, Metric metric, double times, ComparedStore peer) {
    return relative(false, workload, metric, times, peer);
  }

  private static Target relative(
      boolean required, Workload workload, Metric metric, double times, ComparedStore peer) {
    return new Target(
        title(workload, metric),
        required,
        metric,
        times,
        "× " + peer,
        figures -> ratio(figures, workload, metric, peer, workload));
  }

  private static Target besideTheBetter(boolean required, Workload workload, double times) {
    return new Target(
        title(workload, RATE),
        required,
        RATE,
        times,
        "× the better of " + ZOOKEEPER + " and " + RATIS,
        f ->
            ratio(f, workload, RATE, ZOOKEEPER, workload)
                .flatMap(
                    one -> ratio(f, workload, RATE, RATIS, workload).map(r -> Math.min(one, r))));
  }

  private static Target ofPlain(boolean required, Workload workload, double share, Workload plain) {
    return new Target(
        title(workload, RATE),
        required,
        RATE,
        share,
        "× plain",
        f -> ratio(f, workload, RATE, CHORD, plain));
  }

  private static Target throughMemcached(Workload workload) {
    return new Target(
        title(workload, RATE) + ", through spymemcached",
        false,
        RATE,
        0.5,
        "× native",
        figures -> ratio(figures, workload, RATE, CHORD_MEMCACHED, workload).map(r -> 1 / r));
  }

  private static Target throughDynamoDb(Workload workload) {
    return new Target(
        title(workload, RATE) + ", through AWS's SDK",
        false,
        RATE,
        1,
        "× " + DYNALITE,
        figures ->
            figures
                .median(CHORD_DYNAMODB, workload, RATE)
                .flatMap(ours -> figures.median(DYNALITE, workload, RATE).map(its -> ours / its)));
  }

  /** Judged by the worst round, since a median would hide one that failed requests. */
  private static Target noFailures(Workload workload) {
    return new Target(
        title(workload, Metric.FAILED),
        true,
        Metric.FAILED,
        0,
        "",
        figures -> figures.of(CHORD, workload, Metric.FAILED).map(Spread::most));
  }

  private static Optional<Double> ratio(
      Figures figures, Workload workload, Metric metric, ComparedStore peer, Workload peers) {
    return figures
        .median(CHORD, workload, metric)
        .flatMap(ours -> figures.median(peer, peers, metric).map(theirs -> ours / theirs));
  }

  private static String title(Workload workload, Metric metric) {
    return metric.title.replace(", ms", "") + ": " + workload.title;
  }
}

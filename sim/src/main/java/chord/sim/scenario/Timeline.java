package chord.sim.scenario;

import static chord.sim.scenario.Notation.seconds;

import chord.sim.report.Column;
import chord.sim.report.Plot;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A run over time, one row for each sample, as the sections of a report. */
final class Timeline {
  static final Column TIME = new Column("seconds", "Seconds", 1);
  private static final Column REQUESTS = new Column("requests", "Requests", 0);
  private static final Column FAILED = new Column("failed_percent", "Failed, %", 2);
  private static final Column UNKNOWN = new Column("unknown_percent", "Outcome unknown, %", 2);
  private static final Column P50 = new Column("p50_ms", "Median, ms", 1);
  private static final Column P99 = new Column("p99_ms", "99th percentile, ms", 1);
  private static final Column COPIES = new Column("mean_copies", "Copies per key", 3);
  private static final Column SHORT = new Column("keys_short", "Keys short of a copy", 0);
  private static final Column MINORITY = new Column("keys_in_minority", "With no majority", 0);
  private static final Column NONE = new Column("keys_without_copy", "With no copy", 0);
  private static final Column NODES = new Column("nodes", "Nodes serving", 0);
  private static final Column HOPS = new Column("mean_hops", "Mean hops", 2);
  private static final Column P99_HOPS = new Column("p99_hops", "99th percentile", 0);
  private static final Column LOST = new Column("failed_lookups", "Failed lookups", 0);
  private static final Column RING = new Column("ring", "Ring", 2);
  private static final Column LOOKUPS = new Column("lookups", "Lookups", 2);
  private static final Column REPLICATION = new Column("replication", "Replication", 2);
  private static final Column DATA = new Column("data", "Data", 2);
  private static final Column BUSIEST = new Column("data_busiest", "Data, to the busiest", 2);
  private static final Column SUCCESSORS = new Column("wrong_successors", "Wrong successors", 0);
  private static final Column PREDECESSORS =
      new Column("wrong_predecessors", "Wrong predecessors", 0);
  private static final Column FINGERS = new Column("wrong_fingers", "Wrong fingers", 0);

  private final Scenario scenario;
  private final Sheet requests = new Sheet(TIME, REQUESTS, FAILED, UNKNOWN, P50, P99);
  private final Sheet copies = new Sheet(TIME, COPIES, SHORT, MINORITY, NONE);
  private final Sheet routing = new Sheet(TIME, NODES, HOPS, P99_HOPS, LOST);
  private final Sheet traffic = new Sheet(TIME, RING, LOOKUPS, REPLICATION, DATA, BUSIEST);
  private final Sheet pointers = new Sheet(TIME, SUCCESSORS, PREDECESSORS, FINGERS);
  private final KindsTimeline kinds = new KindsTimeline();

  Timeline(Scenario scenario) {
    this.scenario = scenario;
  }

  /** Adds the stretch of time that has just ended. */
  void add(
      Duration end,
      Duration length,
      IntervalCounts counts,
      int nodes,
      CopyCount copyCount,
      long hints) {
    double time = seconds(end);
    double count = (double) counts.all.requests();
    requests.add(
        time,
        count,
        100.0 * counts.all.failed / count,
        100.0 * counts.all.unknown / count,
        counts.all.millisAt(50),
        counts.all.millisAt(99));
    kinds.add(time, counts, hints);
    copies.add(
        time,
        copyCount.mean(),
        copyCount.keysWithFewerThan(scenario.replicas()),
        copyCount.keysWithFewerThan(scenario.replicas() / 2 + 1),
        copyCount.keysWithFewerThan(1));
    routing.add(time, nodes, counts.meanHops(), counts.hopsAt(99), (double) counts.failedLookups);
    PointerAudit.Counts wrong = counts.mostWrong;
    pointers.add(time, wrong.successors(), wrong.predecessors(), wrong.fingers());
    double nodeSeconds = nodes == 0 ? Double.NaN : nodes * seconds(length);
    traffic.add(
        time,
        counts.calls(MessagePurpose.RING) / nodeSeconds,
        counts.calls(MessagePurpose.LOOKUPS) / nodeSeconds,
        counts.calls(MessagePurpose.REPLICATION) / nodeSeconds,
        counts.calls(MessagePurpose.DATA) / nodeSeconds,
        (double) counts.mostDataCalls() / seconds(length));
  }

  List<Section> sections() {
    List<Section> sections = new ArrayList<>(commonSections());
    if (scenario.load().apKeys() > 0) {
      sections.add(0, kinds.section(this::plot));
    }
    return sections;
  }

  private List<Section> commonSections() {
    return List.of(
        new Section(
            "requests",
            "Requests",
            "Each request goes through a random node, and counts when it ends. One that failed had"
                + " no effect; a put whose outcome is unknown may have had. Latency is that of the"
                + " requests that succeeded, at the node that was asked.",
            requests,
            List.of(
                plot("failures", "Requests, %")
                    .line(FAILED, "failed")
                    .line(UNKNOWN, "outcome unknown"),
                plot("latency", "Latency, ms").line(P50, "median").line(P99, "99th percentile"))),
        new Section(
            "copies",
            "Copies",
            "A copy is a key's last acknowledged write, or a later one, on the disk of a running"
                + " node. A key that is being written or moved has one fewer or more for a moment.",
            copies,
            List.of(
                plot("copies", "Copies per key").line(COPIES, "mean"),
                plot("keys-at-risk", "Keys")
                    .line(SHORT, "short of a copy")
                    .line(MINORITY, "with no majority")
                    .line(NONE, "with no copy"))),
        new Section(
            "routing",
            "Routing",
            "Recursive lookups of random points from random nodes, without the location cache."
                + " Neither the first node nor the owner counts as a hop.",
            routing,
            List.of(
                plot("hops", "Hops").line(HOPS, "mean").line(P99_HOPS, "99th percentile"),
                plot("nodes", "Nodes").line(NODES, "serving"))),
        new Section(
            "pointers",
            "Wrong pointers",
            "The most that were counted in a sample: just after each action, and at its end. A pointer"
                + " is wrong if it would differ in a converged ring of the nodes that its own node"
                + " can reach. 'chord-sim replay' shows each change.",
            pointers,
            List.of(
                plot("wrong-neighbours", "Wrong neighbours")
                    .line(SUCCESSORS, "successors")
                    .line(PREDECESSORS, "predecessors"),
                plot("wrong-fingers", "Wrong fingers").line(FINGERS, "fingers"))),
        new Section(
            "traffic",
            "Traffic",
            "Calls to other nodes, per serving node and second; replies are not counted. Ring is"
                + " stabilization and probes. Replication is takeovers, moves, digests and reports."
                + " Lookups and data (single records) serve both clients and maintenance.",
            traffic,
            List.of(
                plot("maintenance", "Maintenance calls per node and second")
                    .line(RING, "ring")
                    .line(REPLICATION, "replication"),
                plot("other-traffic", "Other calls per node and second")
                    .line(LOOKUPS, "lookups")
                    .line(DATA, "data"),
                plot("hot-spot", "Data calls received per second")
                    .line(DATA, "mean")
                    .line(BUSIEST, "busiest node"))));
  }

  private Plot plot(String name, String quantity) {
    Plot plot = new Plot(name, TIME, quantity);
    scenario.cues().forEach(cue -> plot.mark(seconds(cue.time()), cue.label()));
    return plot;
  }
}

package chord.sim.scenario;

import static chord.sim.scenario.Notation.format;
import static chord.sim.scenario.Notation.seconds;

import chord.core.Settings;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** Refuses, before it starts, a scenario that would run out of memory or take days. */
final class ScenarioLimits {
  static final int NODES = 100_000;
  static final int KEYS = 1_000_000;
  static final int AP_KEYS = 100_000;
  static final int REPLICAS = 9;

  private static final long POSITIONS = 200_000;
  private static final long ENTRIES = POSITIONS * Settings.DEFAULT_TABLE_SIZE;
  private static final long OPERATIONS = 5_000_000;
  private static final long SAMPLES = 1_000;
  private static final long TASKS = 200_000_000;

  /** A total that a scenario comes to, its limit, and the setting that lowers it. */
  record Total(String setting, String what, double amount, long limit) {
    String complaint() {
      return format("that makes %,.0f %s; the limit is %,d", amount, what, limit);
    }
  }

  private ScenarioLimits() {}

  static Optional<Total> firstExceededBy(Scenario scenario) {
    Settings settings = scenario.settings();
    double seconds = seconds(scenario.duration());
    double nodes = scenario.mostNodes();
    double positions = nodes * settings.positions();
    double entries = positions * Math.min(nodes, settings.tableSize());
    Duration longestRun =
        scenario.duration().plus(scenario.patience()).plus(scenario.load().timeout());
    double tasks =
        Stream.of(
                settings.stabilizeEvery(),
                settings.fingersEvery(),
                settings.mergeEvery(),
                settings.reportEvery())
            .mapToDouble(period -> positions * seconds(longestRun) / seconds(period))
            .sum();
    Scenario.Load load = scenario.load();
    return Stream.of(
            new Total(
                "nodes", "positions (nodes × positions, joins included)", positions, POSITIONS),
            new Total(
                "lifetime",
                "positions replaced by churn",
                positions * scenario.turnover(),
                POSITIONS),
            new Total("table-size", "entries of routing tables", entries, ENTRIES),
            new Total(
                "duration", "rounds of maintenance, timeouts and healing included", tasks, TASKS),
            new Total("requests", "requests", load.requestsPerSecond() * seconds, OPERATIONS),
            new Total("lookups", "lookups", load.lookupsPerSecond() * seconds, OPERATIONS),
            new Total("sample-every", "samples", (double) scenario.samples(), SAMPLES))
        .filter(total -> total.amount() > total.limit())
        .findFirst();
  }
}

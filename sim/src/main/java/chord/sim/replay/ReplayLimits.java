package chord.sim.replay;

import chord.core.Routing;
import chord.core.Settings;
import chord.sim.scenario.Scenario;
import chord.sim.scenario.ScenarioException;
import java.time.Duration;
import java.util.Locale;

/** Keeps a page small enough to open and to make sense of, and its recording quick. */
public final class ReplayLimits {
  /** A recording ends at this many facts, which take about 30 bytes each. */
  static final int FACTS = 200_000;

  private static final int POSITIONS = 2_000;
  private static final int POINTERS = FACTS / 2;
  private static final int MOST_FINGERS = 20;
  private static final long LOOKS = 500_000;
  private static final long LOOKS_AT_POSITIONS = 30_000_000;

  private ReplayLimits() {}

  /** Throws a {@link ScenarioException} if the ring is too large to be shown. */
  public static void check(Scenario scenario) {
    Settings settings = scenario.settings();
    double positions = positionsAtOnce(scenario) * (1 + scenario.turnover());
    require(
        positions,
        "positions (nodes × positions, with joins and churn)",
        POSITIONS,
        settings.positions() > 1 ? "set 'positions 1'" : "use fewer nodes");
    int each =
        settings.routing() == Routing.FLEXIBLE
            ? settings.tableSize()
            : MOST_FINGERS * settings.fingerCandidates();
    require(
        positionsAtOnce(scenario) * Math.min(each, scenario.mostNodes()),
        "entries of routing tables",
        POINTERS,
        "use smaller tables");
  }

  /** The time between two looks: a millisecond, unless the run is long or the ring large. */
  static Duration resolution(Scenario scenario) {
    double looks = Math.min(LOOKS, LOOKS_AT_POSITIONS / positionsAtOnce(scenario));
    return Duration.ofMillis((long) Math.ceil((double) scenario.duration().toMillis() / looks));
  }

  private static double positionsAtOnce(Scenario scenario) {
    return scenario.mostNodes() * scenario.settings().positions();
  }

  private static void require(double amount, String what, int limit, String advice) {
    if (amount > limit) {
      throw new ScenarioException(
          String.format(
              Locale.ROOT,
              "it has %,.0f %s, and a replay can show %,d; %s, or plot it with 'chord-sim run'",
              amount,
              what,
              limit,
              advice));
    }
  }
}

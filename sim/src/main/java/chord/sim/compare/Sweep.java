package chord.sim.compare;

import chord.core.Settings;
import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.can.Can;
import chord.sim.overlay.kademlia.Kademlia;
import chord.sim.overlay.pastry.Pastry;
import chord.sim.overlay.tapestry.Tapestry;
import chord.sim.routing.RoutingRing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The settings tried under churn: two sizes of table for each overlay, at some periods of upkeep.
 */
final class Sweep {
  record Setting(Contender contender, String parameters, Duration period, Mode mode) {}

  private final boolean quick;
  private final List<Setting> settings = new ArrayList<>();

  private Sweep(boolean quick) {
    this.quick = quick;
  }

  static List<Setting> settings(boolean quick) {
    Sweep sweep = new Sweep(quick);
    sweep.recursive("plain", period -> chord(1, period));
    sweep.recursive("8 candidates", period -> chord(8, period));
    sweep.kademlia(4, 3);
    sweep.kademlia(20, 3);
    sweep.recursive(
        "base 4, 8 leaves", it -> Contender.of(new Pastry.Parameters(2, 8, 8, true, it)));
    sweep.recursive(
        "base 16, 16 leaves", it -> Contender.of(new Pastry.Parameters(4, 16, 32, true, it)));
    sweep.recursive("base 4", period -> Contender.of(new Tapestry.Parameters(2, 3, true, period)));
    sweep.recursive("base 16", period -> Contender.of(new Tapestry.Parameters(4, 3, true, period)));
    sweep.recursive("2 dimensions", period -> can(2, false, period));
    sweep.recursive("6 dimensions, proximity", period -> can(6, true, period));
    return sweep.settings;
  }

  private void recursive(String parameters, Function<Duration, Contender> withPeriod) {
    add(parameters, Mode.RECURSIVE, quick ? List.of(2, 8) : List.of(1, 3, 9), withPeriod);
  }

  /** Its paper refreshes far more seldom than the others, and looks up iteratively. */
  private void kademlia(int k, int alpha) {
    add(
        "k " + k + ", alpha " + alpha,
        Mode.ITERATIVE,
        quick ? List.of(10, 30) : List.of(5, 15, 45),
        period -> Contender.of(new Kademlia.Parameters(k, alpha, period)));
  }

  private void add(
      String parameters, Mode mode, List<Integer> minutes, Function<Duration, Contender> with) {
    minutes.stream()
        .map(Duration::ofMinutes)
        .forEach(period -> settings.add(new Setting(with.apply(period), parameters, period, mode)));
  }

  private static Contender chord(int candidates, Duration period) {
    Settings.Builder settings = RoutingRing.paperSettings(1, Contender.SUCCESSORS);
    return Contender.of(
        settings.fingerCandidates(candidates).stabilizeEvery(period).fingersEvery(period));
  }

  private static Contender can(int dimensions, boolean proximity, Duration period) {
    return Contender.of(new Can.Parameters(dimensions, false, proximity, true, period));
  }
}

package chord.sim.compare;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.compare.Published.Source;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay;
import chord.sim.overlay.pastry.Pastry;
import chord.sim.report.Column;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import java.util.List;
import java.util.Locale;

/** The Pastry paper's experiment on failures: routes before them, after them, and with repair. */
record PastryRepair(Scope scope) implements Study {
  /**
   * The paper has 200,000 lookups among 5,000 nodes. Since repair is lazy, their number matters.
   */
  private static final int LOOKUPS_PER_NODE = 40;

  private enum Phase {
    BEFORE("before failures", "2.73"),
    UNREPAIRED("unrepaired", "2.96"),
    REPAIRED("with repair", "2.74");

    final String label;
    final String publishedSteps;

    Phase(String label, String publishedSteps) {
      this.label = label;
      this.publishedSteps = publishedSteps;
    }
  }

  @Override
  public int rows() {
    return Phase.values().length;
  }

  @Override
  public List<Section> run(Runnable onRow, Published published) {
    Sheet sheet =
        Sheet.labelled(
            "Tables",
            new Column("mean_steps", "Steps", 2),
            new Column("mean_timeouts", "Timeouts", 2),
            new Column("wrong_or_failed", "Wrong or failed", 0));
    Overlay pastry = Contender.PASTRY.create().apply(scope.newWorld());
    for (Phase phase : Phase.values()) {
      enter(phase, pastry);
      LookupStats stats = LookupSample.of(pastry, Mode.RECURSIVE, LOOKUPS_PER_NODE * nodes());
      double steps = stats.meanHops() + 1;
      sheet.add(phase.label, steps, stats.meanTimeouts(), stats.wrong() + stats.failed());
      published.add(
          String.format(Locale.ROOT, "Pastry: steps at %,d nodes, %s", nodes(), phase.label),
          Source.PASTRY,
          phase.publishedSteps + " at 5,000",
          steps);
      onRow.run();
    }
    return List.of(new Section("pastry_repair", "Pastry's repair", method(), sheet, List.of()));
  }

  private void enter(Phase phase, Overlay pastry) {
    switch (phase) {
      case BEFORE -> pastry.growTo(nodes(), () -> {});
      case UNREPAIRED -> pastry.freezeAndFail(nodes() / 10);
      case REPAIRED -> {
        // The timers of upkeep stop within one period of a freeze, and must not run twice.
        pastry.world().runFor(Pastry.Parameters.DEFAULT.keepAliveEvery());
        pastry.resume();
      }
    }
  }

  private int nodes() {
    return scope.quick() ? scope.nodes() : 5 * scope.nodes();
  }

  private String method() {
    return String.format(
        Locale.ROOT,
        "%,d nodes join by messages. Then their tables are frozen and a tenth of them die, and then"
            + " repair is turned on. Each row is of %,d recursive lookups of random keys. Those of"
            + " the last row are what sets off the repair of routing tables.",
        nodes(),
        LOOKUPS_PER_NODE * nodes());
  }
}

package chord.sim.compare;

import chord.sim.report.Report;
import chord.sim.report.Section;
import java.util.ArrayList;
import java.util.List;

/** All the studies, as one report. */
public record Comparison(Scope scope) {
  private List<Study> studies() {
    return List.of(
        new AtRest(scope),
        new Growth(scope),
        new StaticResilience(scope),
        new PastryRepair(scope),
        new CostOfChurn(scope),
        new ChordTables(scope.nodes(), scope.lookups(), scope.seed()));
  }

  public int rows() {
    return studies().stream().mapToInt(Study::rows).sum();
  }

  public Report run(Runnable onRow) {
    Published published = new Published();
    List<Section> sections = new ArrayList<>();
    studies().forEach(study -> sections.addAll(study.run(onRow, published)));
    sections.add(published.section());
    return new Report(
        "Overlays and routing tables compared",
        "Chord is the node's own code. Nodes lie at random in a cube, and delay is distance. A dead"
            + " node is given up on after 500 ms. Hops count neither the origin nor the owner;"
            + " steps, which most papers count, are one more. Seed "
            + scope.seed()
            + (scope.quick() ? ". This is a quick run, with fewer nodes and settings." : "."),
        sections);
  }
}

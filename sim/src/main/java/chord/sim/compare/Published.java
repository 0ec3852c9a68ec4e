package chord.sim.compare;

import chord.sim.report.Column;
import chord.sim.report.Section;
import chord.sim.report.Sheet;
import java.util.List;

/** Gathers the published figures, each beside the measured one that is most like it. */
final class Published {
  /** Where a figure is from, and how far it can be trusted. */
  enum Source {
    CHORD("Stoica 2003", "formula"),
    KADEMLIA("Kademlia's leading term", "formula"),
    PASTRY("Rowstron 2001", "paper"),
    PASTRY_FORMULA("Rowstron 2001", "formula"),
    CAN("Ratnasamy 2001", "second-hand"),
    CAN_FORMULA("Ratnasamy 2001", "formula"),
    GUMMADI("Gummadi 2003", "second-hand"),
    LI("Li 2005", "second-hand");

    private final String citation;
    private final String trust;

    Source(String citation, String trust) {
      this.citation = citation;
      this.trust = trust;
    }
  }

  private final Sheet sheet =
      new Sheet(
          Column.text("name", "Measure"),
          Column.text("source", "Source"),
          Column.text("trust", "Trust"),
          Column.text("published", "Published"),
          new Column("measured", "Measured", 2));

  void add(String measure, Source source, String figure, double measured) {
    sheet.add(List.of(measure, source.citation, source.trust, figure), measured);
  }

  Section section() {
    return new Section(
        "published",
        "Beside the published figures",
        "A figure marked paper was read in the paper itself, and a formula was computed here. A"
            + " second-hand one is from someone else's notes on the paper, and has not been checked"
            + " against it. Steps are hops plus the last one to the owner. The notes of each table"
            + " above say where its setting differs from the paper's.",
        sheet,
        List.of());
  }
}

package chord.bench.report;

import chord.bench.report.Figures.Spread;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The figures as Markdown. */
public final class MarkdownReport {
  private final StringBuilder text = new StringBuilder();
  private final Figures figures;
  private final List<ComparedStore> stores;

  private MarkdownReport(Figures figures) {
    this.figures = figures;
    this.stores = List.copyOf(figures.versions.keySet());
  }

  /** The setting is a sentence on how the figures were taken. */
  public static String of(Figures figures, String setting) {
    MarkdownReport report = new MarkdownReport(figures);
    report.line(String.join(", ", figures.versions.values()) + ". " + setting);
    report.line("Each figure is the median of the rounds, with their range in brackets.");
    report.targets();
    Metric.compared().forEach(report::table);
    report.cpuTable();
    report.growthTable();
    if (!figures.workloadsWith(Metric.RATE).isEmpty()) {
      report.line("\n![Rates and latencies](" + ComparisonChart.FILE + ")");
    }
    report.list("A large store", figures.findings);
    report.list("Problems", figures.problems);
    return report.text.toString();
  }

  /** To three significant digits. */
  public static String number(double value) {
    if (!Double.isFinite(value)) {
      return Double.isNaN(value) ? "unknown" : "∞";
    }
    NumberFormat format = NumberFormat.getInstance(Locale.ROOT);
    format.setMaximumFractionDigits(6);
    return format.format(BigDecimal.valueOf(value).round(new MathContext(3)));
  }

  private void targets() {
    List<List<String>> rows = new ArrayList<>();
    for (Target target : Target.ALL) {
      target.reading().apply(figures).ifPresent(value -> rows.add(target.verdict(value)));
    }
    table(List.of("Target", "Kind", "Bound", "chord", "Met"), rows);
  }

  private void table(Metric metric) {
    table(
        header(metric.title),
        figures.workloadsWith(metric).stream().map(w -> row(w.title, w, metric)).toList());
  }

  private void cpuTable() {
    List<List<String>> rows = new ArrayList<>();
    for (Metric metric : Metric.cpu()) {
      figures.workloadsWith(metric).forEach(w -> rows.add(row(metric.title, w, metric)));
    }
    table(header("CPU, % of a core"), rows);
  }

  private void growthTable() {
    List<List<String>> rows = new ArrayList<>();
    for (Workload job : figures.workloadsWith(Metric.BESIDE_MUCH)) {
      Spread little = figures.of(ComparedStore.CHORD, job, Metric.BESIDE_LITTLE).orElseThrow();
      Spread much = figures.of(ComparedStore.CHORD, job, Metric.BESIDE_MUCH).orElseThrow();
      rows.add(
          List.of(job.title, cell(little), cell(much), number(much.median() / little.median())));
    }
    table(
        List.of(
            "chord, with unrelated data",
            Metric.BESIDE_LITTLE.title,
            Metric.BESIDE_MUCH.title,
            "Ratio"),
        rows);
  }

  private List<String> header(String title) {
    List<String> header = new ArrayList<>(List.of(title));
    stores.forEach(store -> header.add(store.toString()));
    return header;
  }

  /** A dash is a workload that the store does not run, and a blank one that gave no figure. */
  private List<String> row(String title, Workload workload, Metric metric) {
    List<String> row = new ArrayList<>(List.of(title));
    for (ComparedStore store : stores) {
      String missing = workload.appliesTo(store) ? "" : "–";
      row.add(figures.of(store, workload, metric).map(MarkdownReport::cell).orElse(missing));
    }
    return row;
  }

  private static String cell(Spread spread) {
    String least = number(spread.least());
    String most = number(spread.most());
    String range = least + (spread.least() < 0 ? " to " : "–") + most;
    return number(spread.median()) + (least.equals(most) ? "" : " (" + range + ")");
  }

  private void table(List<String> header, List<List<String>> rows) {
    if (!rows.isEmpty()) {
      line("\n| " + String.join(" | ", header) + " |");
      line("|" + "---|".repeat(header.size()));
      rows.forEach(row -> line("| " + String.join(" | ", row) + " |"));
    }
  }

  private void list(String title, List<String> items) {
    if (!items.isEmpty()) {
      line("\n" + title + ":\n");
      items.forEach(item -> line("- " + item.replaceAll("\\s+", " ")));
    }
  }

  private void line(String line) {
    text.append(line).append('\n');
  }
}

package chord.bench.report;

import chord.sim.report.BarChart;
import chord.sim.report.Column;
import chord.sim.report.Sheet;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.imageio.ImageIO;

/** The medians as bars: a row of panels for each metric, and a panel for each workload. */
public final class ComparisonChart {
  static final String FILE = "comparison.png";

  private ComparisonChart() {}

  public static void write(Figures figures, Path directory) throws IOException {
    List<BufferedImage> rows = new ArrayList<>();
    for (Metric metric : List.of(Metric.RATE, Metric.P99, Metric.GAP)) {
      if (!figures.workloadsWith(metric).isEmpty()) {
        rows.add(draw(figures, metric));
      }
    }
    if (!rows.isEmpty()) {
      int width = rows.stream().mapToInt(BufferedImage::getWidth).max().orElseThrow();
      int height = rows.get(0).getHeight();
      BufferedImage image =
          new BufferedImage(width, height * rows.size(), BufferedImage.TYPE_INT_RGB);
      image.getGraphics().fillRect(0, 0, width, image.getHeight());
      for (int i = 0; i < rows.size(); i++) {
        image.getGraphics().drawImage(rows.get(i), 0, i * height, null);
      }
      ImageIO.write(image, "png", directory.resolve(FILE).toFile());
    }
  }

  private static BufferedImage draw(Figures figures, Metric metric) {
    List<Workload> workloads = figures.workloadsWith(metric);
    List<Column> columns =
        workloads.stream()
            .map(w -> new Column(w.name(), w.title, metric == Metric.P99 ? 2 : 0))
            .toList();
    Sheet sheet = Sheet.labelled(metric.title, columns.toArray(Column[]::new));
    for (ComparedStore store : figures.versions.keySet()) {
      sheet.add(
          store.toString(),
          workloads.stream()
              .mapToDouble(w -> figures.median(store, w, metric).orElse(Double.NaN))
              .toArray());
    }
    return new BarChart(FILE, columns)
        .draw(sheet, metric.title, name -> name.startsWith(ComparedStore.CHORD.toString()));
  }
}

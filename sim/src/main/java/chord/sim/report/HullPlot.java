package chord.sim.report;

import java.awt.image.BufferedImage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a cost buys. For each label of a sheet, it draws the lower convex hull of that label's rows,
 * as far as more cost still lowers the other quantity.
 */
public record HullPlot(String name, Column cost, Column quantity) implements Picture {
  record Dot(double x, double y) {}

  @Override
  public String caption() {
    return quantity.title() + " against " + cost.title();
  }

  @Override
  public BufferedImage draw(Sheet sheet) {
    List<Column> lines = sheet.labels().stream().distinct().map(it -> Column.text(it, it)).toList();
    Sheet hulls = new Sheet(Stream.concat(Stream.of(cost), lines.stream()).toArray(Column[]::new));
    Plot plot = new Plot(name, cost, quantity.title()).logarithmic(2);
    for (Column line : lines) {
      plot.line(line, line.title());
      for (Dot dot : lowerHull(dots(sheet, line.title()))) {
        double[] row = new double[1 + lines.size()];
        Arrays.fill(row, Double.NaN);
        row[0] = dot.x();
        row[1 + lines.indexOf(line)] = dot.y();
        hulls.add(row);
      }
    }
    return plot.draw(hulls);
  }

  private List<Dot> dots(Sheet sheet, String label) {
    double[] xs = sheet.values(cost);
    double[] ys = sheet.values(quantity);
    return IntStream.range(0, xs.length)
        .filter(row -> sheet.labels().get(row).equals(label))
        .mapToObj(row -> new Dot(xs[row], ys[row]))
        .toList();
  }

  /** Andrew's monotone chain. */
  static List<Dot> lowerHull(List<Dot> dots) {
    List<Dot> hull = new ArrayList<>();
    Comparator<Dot> leftToRight = Comparator.comparingDouble(Dot::x).thenComparingDouble(Dot::y);
    for (Dot dot : dots.stream().sorted(leftToRight).toList()) {
      if (hull.isEmpty() || dot.y() < hull.get(hull.size() - 1).y()) {
        while (hull.size() >= 2
            && !turnsLeft(hull.get(hull.size() - 2), hull.get(hull.size() - 1), dot)) {
          hull.remove(hull.size() - 1);
        }
        hull.add(dot);
      }
    }
    return hull;
  }

  private static boolean turnsLeft(Dot a, Dot b, Dot c) {
    return (b.x() - a.x()) * (c.y() - a.y()) > (b.y() - a.y()) * (c.x() - a.x());
  }
}

package chord.sim.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jfree.chart.ChartRenderingInfo;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.data.Range;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** A line chart of some columns of a sheet against one other. */
public final class Plot implements Picture {
  private record Line(Column column, String label, int colour, boolean dashed) {}

  private record Event(double at, String label) {}

  /** Okabe and Ito's colours, which colour-blind readers can tell apart. */
  private static final int[] COLOURS = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9};

  static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 13);
  private static final int WIDTH = 640;
  private static final int HEIGHT = 380;
  private static final int MOST_DOTS = 40;

  private final String name;
  private final Column x;
  private final String quantity;
  private final List<Line> lines = new ArrayList<>();
  private final List<Event> events = new ArrayList<>();
  private int colours;
  private int logBase;
  private int verticalLogBase;

  /** The name is that of its file, and the quantity labels the vertical axis. */
  public Plot(String name, Column x, String quantity) {
    this.name = name;
    this.x = x;
    this.quantity = quantity;
  }

  /** Adds a solid line in a new colour. */
  public Plot line(Column column, String label) {
    lines.add(new Line(column, label, colours++, false));
    return this;
  }

  /** Adds a dashed line in the colour of the last solid one: what that should be compared with. */
  public Plot reference(Column column, String label) {
    lines.add(new Line(column, label, colours - 1, true));
    return this;
  }

  /** Adds a vertical line, to show where something happened. */
  public Plot mark(double at, String label) {
    events.add(new Event(at, label));
    return this;
  }

  /** Makes the horizontal axis logarithmic. */
  public Plot logarithmic(int base) {
    logBase = base;
    return this;
  }

  /** Makes the vertical axis logarithmic. Values that are not positive are left out. */
  public Plot logarithmicVertically(int base) {
    verticalLogBase = base;
    return this;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String caption() {
    return quantity + " against " + x.title();
  }

  @Override
  public BufferedImage draw(Sheet sheet) {
    XYSeriesCollection data = new XYSeriesCollection();
    XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer();
    renderer.setDrawSeriesLineAsPath(true);
    for (Line line : lines) {
      XYSeries series = series(sheet, line);
      style(renderer, data.getSeriesCount(), line, series.getItemCount() <= MOST_DOTS);
      data.addSeries(series);
    }
    XYPlot plot =
        new XYPlot(
            data,
            styled(axis(x.title(), logBase)),
            styled(axis(quantity, verticalLogBase)),
            renderer);
    plot.setOutlineVisible(false);
    ValueAxis axis = plot.getDomainAxis();
    for (Event event : events) {
      axis.setRange(Range.expandToInclude(axis.getRange(), event.at()));
      plot.addDomainMarker(new ValueMarker(event.at(), Marks.LINE, new BasicStroke(1)));
    }
    JFreeChart chart = new JFreeChart(null, FONT, plot, true);
    chart.setBackgroundPaint(Color.WHITE);
    chart.setPadding(new RectangleInsets(8, 4, 4, 16));
    chart.getLegend().setItemFont(FONT);
    chart.getLegend().setItemLabelPadding(new RectangleInsets(2, 4, 2, 12));
    return withLabels(chart, axis);
  }

  /** The labels come second, since only a drawn chart knows where its lines are. */
  private BufferedImage withLabels(JFreeChart chart, ValueAxis axis) {
    ChartRenderingInfo layout = new ChartRenderingInfo(null);
    BufferedImage image = chart.createBufferedImage(WIDTH, HEIGHT, layout);
    if (events.isEmpty()) {
      return image;
    }
    Rectangle2D area = layout.getPlotInfo().getDataArea();
    List<Marks.Mark> marks = new ArrayList<>();
    for (Event event : events) {
      double pixel = axis.valueToJava2D(event.at(), area, RectangleEdge.BOTTOM);
      marks.add(new Marks.Mark((int) pixel, event.label()));
    }
    return new Marks(marks, WIDTH).above(image, (int) area.getMinY());
  }

  static Color colour(int index) {
    return new Color(COLOURS[index % COLOURS.length]);
  }

  private XYSeries series(Sheet sheet, Line line) {
    XYSeries series = new XYSeries(line.label());
    double[] xs = sheet.values(x);
    double[] ys = sheet.values(line.column());
    for (int row = 0; row < xs.length; row++) {
      if (verticalLogBase == 0 ? !Double.isNaN(ys[row]) : ys[row] > 0) {
        series.add(xs[row], ys[row]);
      }
    }
    return series;
  }

  private static void style(XYLineAndShapeRenderer renderer, int index, Line line, boolean dots) {
    float[] dashes = line.dashed() ? new float[] {5, 5} : null;
    renderer.setSeriesPaint(index, colour(line.colour()));
    renderer.setSeriesStroke(
        index, new BasicStroke(1.8f, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1, dashes, 0));
    renderer.setSeriesShape(index, new Ellipse2D.Double(-3.5, -3.5, 7, 7));
    renderer.setSeriesShapesVisible(index, dots);
    renderer.setSeriesShapesFilled(index, !line.dashed());
  }

  private static ValueAxis axis(String title, int logBase) {
    if (logBase == 0) {
      NumberAxis axis = new NumberAxis(title);
      axis.setNumberFormatOverride(NumberFormat.getInstance(Locale.ROOT));
      return axis;
    }
    LogAxis axis = new LogAxis(title);
    axis.setBase(logBase);
    axis.setTickUnit(new NumberTickUnit(1));
    axis.setNumberFormatOverride(NumberFormat.getInstance(Locale.ROOT));
    return axis;
  }

  private static ValueAxis styled(ValueAxis axis) {
    axis.setLabelFont(FONT);
    axis.setTickLabelFont(FONT.deriveFont(12f));
    return axis;
  }
}

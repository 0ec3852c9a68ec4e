package chord.sim.report;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A table of numbers. NaN stands for a value that is not known. */
public final class Sheet {
  private final List<Column> columns;
  private final List<double[]> rows = new ArrayList<>();

  public Sheet(Column... columns) {
    this.columns = List.of(columns);
  }

  public void add(double... row) {
    if (row.length != columns.size()) {
      throw new IllegalArgumentException(row.length + " values for " + columns.size() + " columns");
    }
    rows.add(row.clone());
  }

  public double[] values(Column column) {
    int index = columns.indexOf(column);
    return rows.stream().mapToDouble(row -> row[index]).toArray();
  }

  /** Each row by column key, with null for what is not known. */
  public List<Map<String, @Nullable BigDecimal>> toRecords() {
    List<Map<String, @Nullable BigDecimal>> records = new ArrayList<>();
    for (double[] row : rows) {
      Map<String, @Nullable BigDecimal> record = new LinkedHashMap<>();
      for (int i = 0; i < row.length; i++) {
        record.put(
            columns.get(i).key(), Double.isNaN(row[i]) ? null : new BigDecimal(plain(row[i])));
      }
      records.add(record);
    }
    return records;
  }

  String toCsv() {
    StringBuilder csv = new StringBuilder(columns.stream().map(Column::key).collect(joining(",")));
    for (double[] row : rows) {
      csv.append('\n').append(Arrays.stream(row).mapToObj(Sheet::plain).collect(joining(",")));
    }
    return csv.append('\n').toString();
  }

  /** Aligned for a terminal, and valid Markdown too. */
  public String toText() {
    List<List<String>> lines = new ArrayList<>(cells());
    lines.add(0, titles());
    List<Integer> widths =
        IntStream.range(0, columns.size())
            .mapToObj(i -> lines.stream().mapToInt(line -> line.get(i).length()).max().orElse(0))
            .toList();
    lines.add(1, widths.stream().map(width -> "-".repeat(Math.max(1, width - 1)) + ":").toList());
    StringBuilder text = new StringBuilder();
    for (List<String> line : lines) {
      for (int i = 0; i < line.size(); i++) {
        text.append(("| %" + widths.get(i) + "s ").formatted(line.get(i)));
      }
      text.append("|\n");
    }
    return text.toString();
  }

  List<String> titles() {
    return columns.stream().map(Column::title).toList();
  }

  List<List<String>> cells() {
    return rows.stream()
        .map(
            row ->
                IntStream.range(0, row.length)
                    .mapToObj(i -> columns.get(i).format(row[i]))
                    .toList())
        .toList();
  }

  private static String plain(double value) {
    return Double.isNaN(value)
        ? ""
        : new BigDecimal(value, MathContext.DECIMAL64).stripTrailingZeros().toPlainString();
  }
}

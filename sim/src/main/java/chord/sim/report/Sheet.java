package chord.sim.report;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table of numbers, whose rows may have labels. NaN stands for a value that is not known. */
public final class Sheet {
  private static final String LABEL_KEY = "name";

  private final @Nullable String labelTitle;
  private final List<String> labels = new ArrayList<>();
  private final List<Column> columns;
  private final List<double[]> rows = new ArrayList<>();

  public Sheet(Column... columns) {
    this(null, List.of(columns));
  }

  private Sheet(@Nullable String labelTitle, List<Column> columns) {
    this.labelTitle = labelTitle;
    this.columns = columns;
  }

  /** A sheet whose rows each have a label, in a first column of this title. */
  public static Sheet labelled(String title, Column... columns) {
    return new Sheet(title, List.of(columns));
  }

  public void add(String label, double... row) {
    add(row);
    labels.add(label);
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
  public List<Map<String, @Nullable Object>> toRecords() {
    List<Map<String, @Nullable Object>> records = new ArrayList<>();
    for (double[] row : rows) {
      Map<String, @Nullable Object> record = new LinkedHashMap<>();
      if (labelTitle != null) {
        record.put(LABEL_KEY, labels.get(records.size()));
      }
      for (int i = 0; i < row.length; i++) {
        record.put(
            columns.get(i).key(), Double.isNaN(row[i]) ? null : new BigDecimal(plain(row[i])));
      }
      records.add(record);
    }
    return records;
  }

  String toCsv() {
    Stream<List<String>> header =
        Stream.of(line(() -> LABEL_KEY, columns.stream().map(Column::key)));
    Stream<List<String>> body =
        IntStream.range(0, rows.size())
            .mapToObj(
                row ->
                    line(
                        () -> '"' + labels.get(row).replace("\"", "\"\"") + '"',
                        Arrays.stream(rows.get(row)).mapToObj(Sheet::plain)));
    return Stream.concat(header, body)
        .map(line -> String.join(",", line) + "\n")
        .collect(joining());
  }

  /** Aligned for a terminal, and valid Markdown too. */
  public String toText() {
    List<List<String>> lines = new ArrayList<>(cells());
    lines.add(0, titles());
    List<Integer> widths =
        IntStream.range(0, lines.get(0).size())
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
    return line(() -> String.valueOf(labelTitle), columns.stream().map(Column::title));
  }

  List<String> labels() {
    return labels;
  }

  List<List<String>> cells() {
    return IntStream.range(0, rows.size())
        .mapToObj(
            row ->
                line(
                    () -> labels.get(row),
                    IntStream.range(0, columns.size())
                        .mapToObj(i -> columns.get(i).format(rows.get(row)[i]))))
        .toList();
  }

  private List<String> line(Supplier<String> label, Stream<String> cells) {
    return (labelTitle == null ? cells : Stream.concat(Stream.of(label.get()), cells)).toList();
  }

  private static String plain(double value) {
    return Double.isNaN(value)
        ? ""
        : new BigDecimal(value, MathContext.DECIMAL64).stripTrailingZeros().toPlainString();
  }
}

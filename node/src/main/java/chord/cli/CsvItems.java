package chord.cli;

import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.KeyAttribute;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads items from CSV with a header. An empty cell leaves its attribute out.
 *
 * <p>A whole column has one type, so that zip codes are not numbers in some items and strings in
 * others. It is the declared one, or else a {@link ColumnGuess} from the first rows.
 */
final class CsvItems implements Source<AttributeMap> {
  private static final int SAMPLE_ROWS = 10_000;
  private static final int SAMPLE_CHARS = 4 << 20;

  private record Row(long line, List<String> cells) {}

  private record Column(int place, String name, ValueType type, boolean guessed) {}

  private final Lines lines;
  private final Schema schema;
  private final Map<String, ValueType> declared;
  private final boolean guessing;
  private final Queue<Row> sample = new ArrayDeque<>();
  private final List<Column> columns = new ArrayList<>();
  private @Nullable CsvRows rows;

  /** What ended the sample. It waits until the rows before it have been imported. */
  private @Nullable MalformedException fault;

  private @Nullable Row sampled;

  CsvItems(Lines lines, Schema schema, Map<String, ValueType> declared, boolean guessing) {
    this.lines = lines;
    this.schema = schema;
    this.declared = declared;
    this.guessing = guessing;
  }

  /** The types that were guessed, as {@code --type} would name them. */
  List<String> guesses() {
    return columns.stream()
        .filter(Column::guessed)
        .map(column -> column.name() + ":" + column.type().word())
        .toList();
  }

  @Override
  public long lineNumber() {
    if (sampled != null) {
      return sampled.line();
    }
    return rows == null ? lines.number() : rows.lineNumber();
  }

  @Override
  public @Nullable AttributeMap next() throws IOException, MalformedException {
    if (rows == null) {
      String header = lines.nextFilled();
      if (header == null) {
        return null;
      }
      rows = begin(new CsvRows(lines, header, schema.keys().partition().getName()));
    }
    sampled = sample.poll();
    if (sampled == null && fault != null) {
      throw fault;
    }
    List<String> cells = sampled != null ? sampled.cells() : rows.next();
    return cells == null ? null : item(cells);
  }

  private CsvRows begin(CsvRows opened) throws IOException, MalformedException {
    List<String> header = opened.header();
    checkHeader(header);
    takeSample(opened);
    for (int place = 0; place < header.size(); place++) {
      if (!header.get(place).isEmpty()) {
        columns.add(column(place, header.get(place)));
      }
    }
    return opened;
  }

  private void checkHeader(List<String> header) throws MalformedException {
    Set<String> names = new HashSet<>();
    for (String name : header) {
      if (!name.isEmpty() && !names.add(name)) {
        throw new MalformedException("the header has the column " + Words.quoted(name) + " twice");
      }
    }
    List<String> needed = new ArrayList<>(declared.keySet());
    needed.addAll(0, schema.keys().all().stream().map(KeyAttribute::getName).toList());
    for (String name : needed) {
      if (!names.contains(name)) {
        throw new MalformedException(
            "the first line must be a header with the column %s, in that letter case, but it has %s"
                .formatted(Words.quoted(name), Words.quoted(String.join(", ", header))));
      }
    }
  }

  private void takeSample(CsvRows from) throws IOException {
    try {
      for (long chars = 0; sample.size() < SAMPLE_ROWS && chars < SAMPLE_CHARS; ) {
        List<String> cells = from.next();
        if (cells == null) {
          return;
        }
        sample.add(new Row(from.lineNumber(), cells));
        chars += cells.stream().mapToLong(cell -> cell.length() + 8).sum();
      }
    } catch (MalformedException e) {
      fault = e;
    }
  }

  private Column column(int place, String name) {
    Optional<ValueType> known =
        Optional.ofNullable(declared.get(name)).or(() -> schema.typeOf(name));
    if (known.isPresent() || !guessing) {
      return new Column(place, name, known.orElse(ValueType.STRING), false);
    }
    List<String> cells = sample.stream().map(row -> row.cells().get(place)).toList();
    return new Column(place, name, ColumnGuess.of(cells), true);
  }

  private AttributeMap item(List<String> cells) throws MalformedException {
    AttributeMap.Builder item = AttributeMap.newBuilder();
    for (Column column : columns) {
      String cell = cells.get(column.place());
      if (column.type() == ValueType.STRING ? !cell.isEmpty() : !cell.isBlank()) {
        item.putValues(column.name(), value(column, cell));
      }
    }
    return item.build();
  }

  private static AttributeValue value(Column column, String cell) throws MalformedException {
    try {
      if (column.guessed() && !ColumnGuess.fits(column.type(), cell)) {
        throw new MalformedException(
            "%s is unlike the %ss above it; say what the column holds, as with --type %s:string"
                .formatted(Words.quoted(cell), column.type().word(), column.name()));
      }
      return column.type().read(cell);
    } catch (MalformedException e) {
      throw new MalformedException("column " + Words.quoted(column.name()) + ": " + e.getMessage());
    }
  }
}

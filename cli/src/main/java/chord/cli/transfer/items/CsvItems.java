package chord.cli.transfer.items;

import chord.cli.table.Schema;
import chord.cli.text.ImportSource;
import chord.cli.text.Lines;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.KeyAttribute;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads items from CSV with a header. An empty cell without quotes leaves its attribute out.
 *
 * <p>A whole column has one type, so that zip codes are not numbers in some items and strings in
 * others. It is the declared one, or else a {@link ColumnGuess} from the first rows.
 */
public final class CsvItems implements ImportSource<AttributeMap> {
  private static final int SAMPLE_ROWS = 10_000;
  private static final int SAMPLE_CHARS = 4 << 20;

  private final Lines lines;
  private final Schema schema;
  private final List<ValueType.Typed> declared;
  private final boolean guessing;
  private final Queue<CsvRows.Row> sample = new ArrayDeque<>();

  /** The columns that have names, by their places in a row. */
  private final Map<Integer, CsvColumn> columns = new LinkedHashMap<>();

  private @Nullable CsvRows rows;

  /** What ended the sample. It waits until the rows before it have been imported. */
  private @Nullable MalformedException fault;

  private CsvRows.@Nullable Row sampled;

  public CsvItems(Lines lines, Schema schema, List<ValueType.Typed> declared, boolean guessing) {
    this.lines = lines;
    this.schema = schema;
    this.declared = declared;
    this.guessing = guessing;
  }

  @Override
  public List<String> notes() {
    List<String> notes = new ArrayList<>();
    List<String> guesses = columns.values().stream().flatMap(c -> c.guess().stream()).toList();
    if (!guesses.isEmpty()) {
      notes.add("guessed --type " + String.join(",", guesses));
    }
    columns.values().forEach(column -> column.note().ifPresent(notes::add));
    return notes;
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
      CsvHeader header =
          CsvHeader.read(lines, schema.keys().all().stream().map(KeyAttribute::getName).toList());
      if (header == null) {
        return null;
      }
      rows = begin(header);
    }
    sampled = sample.poll();
    if (sampled == null && fault != null) {
      throw fault;
    }
    CsvRows.Row row = sampled != null ? sampled : rows.next();
    return row == null ? null : item(row);
  }

  private CsvRows begin(CsvHeader header) throws IOException, MalformedException {
    Map<Integer, ValueType> types = new HashMap<>();
    for (ValueType.Typed column : declared) {
      types.put(header.placeOf(column.name().strip()), column.type());
    }
    CsvRows opened = new CsvRows(lines, header);
    takeSample(opened);
    boolean decimalCommas =
        header.separator() != ','
            && IntStream.range(0, header.names().size())
                .filter(place -> !header.names().get(place).isEmpty())
                .anyMatch(place -> ColumnGuess.hasDecimalCommas(sampleOf(place)));
    for (int place = 0; place < header.names().size(); place++) {
      if (!header.names().get(place).isEmpty()) {
        columns.put(place, column(header, place, types.get(place), decimalCommas));
      }
    }
    return opened;
  }

  private void takeSample(CsvRows from) throws IOException {
    try {
      for (long chars = 0; sample.size() < SAMPLE_ROWS && chars < SAMPLE_CHARS; ) {
        CsvRows.Row row = from.next();
        if (row == null) {
          return;
        }
        sample.add(row);
        chars += row.cells().stream().mapToLong(cell -> cell.orElse("").length() + 8L).sum();
      }
    } catch (MalformedException e) {
      fault = e;
    }
  }

  private List<String> sampleOf(int place) {
    return sample.stream().map(row -> row.text(place)).toList();
  }

  private CsvColumn column(
      CsvHeader header, int place, @Nullable ValueType declaredType, boolean decimalCommas)
      throws MalformedException {
    String name = header.names().get(place);
    List<String> cells = sampleOf(place);
    Optional<ValueType> known =
        Optional.ofNullable(declaredType)
            .or(() -> schema.typeOf(name))
            .or(() -> Optional.of(ValueType.NUMBER).filter(type -> schema.isTtlAttribute(name)));
    if (known.isPresent() || !guessing) {
      ValueType type = known.orElse(ValueType.STRING);
      return type == ValueType.NUMBER && ColumnGuess.hasDecimalCommas(cells)
          ? new CsvColumn(name, ValueType.DECIMAL_COMMA, true)
          : new CsvColumn(name, type, false);
    }
    ColumnGuess.Result guess = ColumnGuess.of(name, cells, header.separator(), decimalCommas);
    if (guess instanceof ColumnGuess.Clear clear) {
      return new CsvColumn(name, clear.type(), true);
    }
    String cell = ((ColumnGuess.Ambiguous) guess).cell();
    throw new MalformedException(
        sample.stream()
            .filter(row -> ColumnGuess.plain(row.text(place)).equals(cell))
            .findFirst()
            .orElseThrow()
            .line(),
        "column %s seems to hold numbers, but %s is not plainly one; %s"
            .formatted(Wording.quoted(name), Wording.quoted(cell), CsvColumn.advice(name, cell)));
  }

  private AttributeMap item(CsvRows.Row row) throws MalformedException {
    AttributeMap.Builder item = AttributeMap.newBuilder();
    for (Map.Entry<Integer, CsvColumn> placed : columns.entrySet()) {
      CsvColumn column = placed.getValue();
      Optional<String> cell = row.cells().get(placed.getKey());
      if (cell.isPresent()) {
        column.read(cell.get()).ifPresent(value -> item.putValues(column.name(), value));
      }
    }
    return item.build();
  }
}

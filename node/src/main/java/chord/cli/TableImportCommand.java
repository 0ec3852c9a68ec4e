package chord.cli;

import chord.client.AsyncTables;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.BatchPutItemsRequest;
import chord.proto.v1.BatchPutResponse;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description = {
      "Write items from JSON Lines, or from CSV with a header.",
      "The last item for a key wins."
    },
    footer = {
      "",
      "CSV may be separated by commas, semicolons, tabs or bars. An empty cell leaves",
      "its attribute out. The column of a key of the table or of an index has that",
      "key's type. Any other holds numbers or booleans if all its first 10,000 cells",
      "plainly do, and else strings: 02134 and ids of over 15 digits stay strings."
    })
final class TableImportCommand extends TableCommand {
  private static final Pattern CSV_FILE = Pattern.compile("(?is).*\\.[ct]sv");

  /** Keeps the fields of a batch within what a node parses. */
  private static final int BATCH_BYTES = 1 << 20;

  /** Reads {@code COLUMN:TYPE}. */
  static final class TypeConverter implements ITypeConverter<ValueType.Typed> {
    @Override
    public ValueType.Typed convert(String text) {
      return ValueType.Typed.parse(text, List.of(ValueType.values()));
    }
  }

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "Default: standard input.")
  @Nullable Path file;

  @Option(names = "--csv", description = "Read CSV, as from a file named .csv or .tsv.")
  boolean csv;

  @Option(
      names = "--type",
      paramLabel = "COLUMN:TYPE",
      split = ",",
      converter = TypeConverter.class,
      description = "Read a column as string, number, boolean, binary (base64) or json.")
  List<ValueType.Typed> types = List.of();

  @Option(names = "--strings", description = "Guess no types: all other columns are strings.")
  boolean strings;

  private @Nullable CsvItems columns;

  TableImportCommand(Console console) {
    super(console);
  }

  @Override
  void run(ChordClient client) throws InterruptedException {
    boolean isCsv = csv || (file != null && CSV_FILE.matcher(file.toString()).matches());
    if (!isCsv && (strings || !types.isEmpty())) {
      throw CommandException.badInput("--type and --strings are for CSV", "Add --csv if it is.");
    }
    Schema schema = schema(client);
    long imported =
        new Importer<>(new Rows(client.async().tables(), schema), this)
            .copy(
                file,
                lines ->
                    isCsv
                        ? readCsv(lines, schema)
                        : Source.of(lines, TableImportCommand::readLine));
    if (json) {
      console.printJson(Json.object().put("imported", imported));
    } else {
      console.println("imported " + Words.count(imported, "item"));
    }
    if (columns != null && !columns.guesses().isEmpty()) {
      console.warn("guessed --type " + String.join(",", columns.guesses()));
    }
  }

  static double shareOfBatch(AttributeMap item) {
    return (double) item.getSerializedSize() / BATCH_BYTES;
  }

  private Source<AttributeMap> readCsv(Lines lines, Schema schema) {
    Map<String, ValueType> declared = new LinkedHashMap<>();
    types.forEach(column -> declared.put(column.name().strip(), column.type()));
    columns = new CsvItems(lines, schema, declared, !strings);
    return columns;
  }

  private static AttributeMap readLine(String line) throws MalformedException {
    MalformedException.require(
        line.stripLeading().startsWith("{"),
        "not a JSON object; give one item on each line, or add --csv for CSV");
    return ItemJson.readItem(line);
  }

  private record Rows(AsyncTables tables, Schema schema) implements Importer.Target<AttributeMap> {
    @Override
    public String noun() {
      return "item";
    }

    @Override
    public Object keyOf(AttributeMap item) throws MalformedException {
      return schema.keyOf(item);
    }

    @Override
    public double shareOfBatch(AttributeMap item) {
      return TableImportCommand.shareOfBatch(item);
    }

    @Override
    public CompletableFuture<Outcome<BatchPutResponse>> write(List<AttributeMap> items) {
      return tables.batchPut(
          BatchPutItemsRequest.newBuilder()
              .setTable(schema.table().getName())
              .addAllItems(items)
              .build());
    }
  }
}

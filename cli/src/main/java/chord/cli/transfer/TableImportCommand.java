package chord.cli.transfer;

import chord.cli.common.CommandException;
import chord.cli.table.NamedTableCommand;
import chord.cli.table.Schema;
import chord.cli.text.Json;
import chord.cli.text.Lines;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.cli.transfer.items.CsvItems;
import chord.cli.transfer.items.JsonItems;
import chord.client.AsyncTables;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.AttributeList;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.BatchPutItemsRequest;
import chord.proto.v1.BatchPutResponse;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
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
      "Write items from JSON, or from CSV with a header.",
      "The last item for a key wins."
    },
    footer = {
      "",
      "JSON may be one item on each line, an array of items, or DynamoDB's typed JSON.",
      "Any input may be gzipped.",
      "",
      "CSV may be separated by commas, semicolons, tabs or bars. An empty cell without",
      "quotes leaves its attribute out, as does n/a among numbers. The column of a key",
      "of the table or of an index has that key's type. Any other holds numbers or",
      "booleans if all its first 10,000 cells plainly do, and else strings: 02134 and",
      "ids of over 15 digits stay strings."
    })
public final class TableImportCommand extends NamedTableCommand {
  private static final Pattern CSV_FILE = Pattern.compile("(?is).*\\.[ct]sv(?:\\.gz)?");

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
      description =
          "Read a column as string, number, decimal-comma (1.234,5), decimal-point (1,234.5),"
              + " boolean, binary (base64) or json.")
  List<ValueType.Typed> types = List.of();

  @Option(names = "--strings", description = "Guess no types: all other columns are strings.")
  boolean strings;

  @Override
  public void run(ChordClient client) throws InterruptedException {
    boolean isCsv = csv || (file != null && CSV_FILE.matcher(file.toString()).matches());
    if (!isCsv && (strings || !types.isEmpty())) {
      throw CommandException.badInput("--type and --strings are for CSV", "Add --csv if it is.");
    }
    Schema schema = schema(client);
    RepeatedKeys repeats = new RepeatedKeys(RepeatedKeys.EXACT_KEYS);
    DeadlineCounts deadlines = new DeadlineCounts(schema);
    Importer.Result result =
        new Importer<>(new Rows(client.async().tables(), schema, repeats, deadlines), "item", this)
            .copy(
                file,
                in ->
                    isCsv
                        ? new CsvItems(new Lines(in), schema, types, !strings)
                        : new JsonItems(in, schema.keys().partition().getName()));
    report(result.imported(), repeats);
    result.notes().forEach(console::warn);
    deadlines.warnings().forEach(console::warn);
  }

  private void report(long imported, RepeatedKeys repeats) {
    ObjectNode counts = Json.object().put("imported", imported);
    String summary = "imported " + Wording.count(imported, "item");
    if (repeats.count() > 0) {
      counts.put("replaced", repeats.count()).put("replaced_is_exact", repeats.isExact());
      summary +=
          Wording.format(
              ", of which %s%,d replaced an earlier one with the same key",
              repeats.isExact() ? "" : "at least ", repeats.count());
    }
    print(counts, summary);
  }

  static double shareOfBatch(AttributeMap item) {
    return (double) item.getSerializedSize() / BATCH_BYTES;
  }

  private record Rows(
      AsyncTables tables, Schema schema, RepeatedKeys repeats, DeadlineCounts deadlines)
      implements Importer.Target<AttributeMap> {

    @Override
    public Object keyOf(AttributeMap item) throws MalformedException {
      AttributeList key = AttributeList.newBuilder().addAllValues(schema.keyOf(item)).build();
      repeats.add(key.toByteArray());
      return key;
    }

    @Override
    public void prepareFor(AttributeMap item) {
      deadlines.add(item);
    }

    @Override
    public double shareOfBatch(AttributeMap item) {
      return TableImportCommand.shareOfBatch(item);
    }

    @Override
    public CompletableFuture<Outcome<BatchPutResponse>> write(List<AttributeMap> items) {
      return tables.batchPut(
          BatchPutItemsRequest.newBuilder().setTable(schema.name()).addAllItems(items).build());
    }
  }
}

package chord.cli.table;

import chord.cli.common.CommandException;
import chord.cli.common.Exit;
import chord.client.Tables;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.IndexDescription;
import chord.proto.v1.IndexState;
import chord.proto.v1.ItemPage;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.SortBound;
import com.google.protobuf.ByteString;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "query",
    description = "Print the items of one partition as JSON Lines, by sort key.",
    footer = {
      Expression.HELP,
      "",
      "For example:",
      "  chord table query chat ada --from 100 --where 'room = lobby and likes >= 3'",
      "  chord table query chat lobby --index by-room --desc --limit 20"
    })
public final class QueryCommand extends PagingCommand {
  @Parameters(
      index = "1",
      paramLabel = "PARTITION",
      description = "The partition key's value: text, a number or base64, by its type.")
  String partition = "";

  @Option(
      names = "--index",
      paramLabel = "INDEX",
      description = "Use this index's keys rather than the table's.")
  String index = "";

  @Option(names = "--from", paramLabel = "V", description = "The lowest sort key, inclusive.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "V", description = "The highest sort key, inclusive.")
  @Nullable String to;

  @Option(names = "--prefix", paramLabel = "P", description = "Only sort keys that start with P.")
  @Nullable String prefix;

  @Option(names = "--desc", description = "Start at the highest sort key.")
  boolean descending;

  @Override
  Iterable<ItemPage> pages(
      Tables tables, Schema schema, List<AttributeTest> filter, int most, ByteString cursor) {
    Schema.Keys keys = index.isEmpty() ? schema.keys() : keysOfReady(schema.index(index));
    QueryRequest.Builder request =
        QueryRequest.newBuilder()
            .setTable(table)
            .setIndex(index)
            .setPartition(Schema.argument("PARTITION", keys.partition(), partition))
            .setDescending(descending)
            .addAllFilter(filter)
            .addAllProjection(select.projection())
            .setLimit(most)
            .setCursor(cursor);
    if (from != null) {
      request.setFrom(SortBound.newBuilder().setValue(sortValue("--from", keys, from)));
    }
    if (to != null) {
      request.setTo(SortBound.newBuilder().setValue(sortValue("--to", keys, to)));
    }
    if (prefix != null) {
      request.setPrefix(sortValue("--prefix", keys, prefix));
    }
    return tables.pages(request.build());
  }

  private Schema.Keys keysOfReady(IndexDescription described) {
    if (described.getState() == IndexState.INDEX_STATE_BUILDING) {
      throw new CommandException(
          Exit.UNAVAILABLE,
          "index " + index + " is not ready; it is " + SchemaView.state(described),
          "Try again once `chord table describe " + table + "` shows it as ready.");
    }
    return Schema.Keys.of(described);
  }

  private AttributeValue sortValue(String option, Schema.Keys keys, String text) {
    KeyAttribute sort = keys.sort();
    if (sort == null) {
      throw CommandException.badInput(
          "%s needs a sort key, and %s has none"
              .formatted(option, index.isEmpty() ? "table " + table : "index " + index),
          "Use --where to filter by other attributes.");
    }
    return Schema.argument(option, sort, text);
  }
}

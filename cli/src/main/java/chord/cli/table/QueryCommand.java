package chord.cli.table;

import chord.cli.common.CommandException;
import chord.client.Tables;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.ItemPage;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.ScanTableRequest;
import chord.proto.v1.SortBound;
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

  @Option(names = "--from", paramLabel = "V", description = "The lowest sort key, inclusive.")
  @Nullable String from;

  @Option(names = "--to", paramLabel = "V", description = "The highest sort key, inclusive.")
  @Nullable String to;

  @Option(names = "--prefix", paramLabel = "P", description = "Only sort keys that start with P.")
  @Nullable String prefix;

  @Option(names = "--desc", description = "Start at the highest sort key.")
  boolean descending;

  @Override
  Iterable<ItemPage> pages(Tables tables, Schema.Keys keys, ScanTableRequest common) {
    QueryRequest.Builder request =
        QueryRequest.newBuilder()
            .setTable(table)
            .setIndex(index)
            .setPartition(Schema.argument("PARTITION", keys.partition(), partition))
            .setDescending(descending)
            .addAllFilter(common.getFilterList())
            .addAllProjection(common.getProjectionList())
            .setLimit(common.getLimit())
            .setReadLimit(common.getReadLimit())
            .setByteLimit(common.getByteLimit())
            .putAllAfter(common.getAfterMap())
            .setCursor(common.getCursor());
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

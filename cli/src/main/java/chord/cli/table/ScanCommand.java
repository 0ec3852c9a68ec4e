package chord.cli.table;

import chord.client.Tables;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.ItemPage;
import chord.proto.v1.ScanTableRequest;
import com.google.protobuf.ByteString;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "scan",
    description = "Print all of a table's items as JSON Lines, for import to read.",
    footer = Expression.HELP)
public final class ScanCommand extends PagingCommand {
  @Override
  Iterable<ItemPage> pages(
      Tables tables, Schema schema, List<AttributeTest> filter, int most, ByteString cursor) {
    return tables.pages(
        ScanTableRequest.newBuilder()
            .setTable(table)
            .addAllFilter(filter)
            .addAllProjection(select.projection())
            .setLimit(most)
            .setCursor(cursor)
            .build());
  }
}

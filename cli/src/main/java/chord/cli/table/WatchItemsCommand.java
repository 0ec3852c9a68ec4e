package chord.cli.table;

import chord.cli.common.WatchPrinter;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.client.ChordClient;
import chord.client.WatchEvent;
import chord.proto.v1.PrimaryKey;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import picocli.CommandLine.Command;

@Command(
    name = "watch",
    description =
        "Print an item, or without SORT a partition's items, and then each change, as JSON Lines"
            + " until stopped.")
public final class WatchItemsCommand extends ItemCommands.Keyed {
  @Override
  public void run(ChordClient client) throws InterruptedException {
    Schema schema = schema(client);
    PrimaryKey key = sort == null ? partitionKey(schema) : key(schema);
    new WatchPrinter(console, timeout, event -> line((WatchEvent.ItemChanged) event))
        .follow(client.tables().watch(table, key));
  }

  private PrimaryKey partitionKey(Schema schema) {
    return PrimaryKey.newBuilder()
        .setPartition(Schema.argument("PARTITION", schema.keys().partition(), partition))
        .build();
  }

  private static ObjectNode line(WatchEvent.ItemChanged change) {
    ObjectNode line = Json.object();
    ArrayNode key = line.putArray("key").add(ItemJson.write(change.key().getPartition()));
    if (change.key().hasSort()) {
      key.add(ItemJson.write(change.key().getSort()));
    }
    line.set("item", change.found() == null ? null : ItemJson.write(change.found()));
    return Json.putVersion(line, change.version());
  }
}

package chord.cli.table;

import chord.cli.common.Console;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.client.Tables;
import chord.proto.v1.ReturnItems;
import chord.proto.v1.WriteItemRequest;
import chord.proto.v1.WriteItemResponse;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import picocli.CommandLine.Option;

/** Has a write print the item that it replaced. */
final class OldItemOption {
  @Option(
      names = "--old",
      description = "Print the item as it was before, or null. With --json, add it as `old`.")
  boolean wanted;

  /** Makes the write. With JSON it prints what the command does without the option, too. */
  void write(Tables tables, WriteItemRequest.Builder request, Console console, boolean json) {
    request.setReturnItems(
        json && request.hasUpdate() ? ReturnItems.RETURN_ITEMS_BOTH : ReturnItems.RETURN_ITEMS_OLD);
    WriteItemResponse written = tables.write(request.build()).orThrow();
    ObjectNode report = Json.object();
    if (written.hasItem()) {
      report.set("item", ItemJson.write(written.getItem()));
    }
    if (request.hasDelete()) {
      report.put("deleted", true);
    } else {
      Json.putVersion(report, written.getVersion());
    }
    if (written.getOldLeftOut()) {
      report.put("old_left_out", true);
    } else {
      report.set(
          "old",
          written.hasOldItem()
              ? ItemJson.write(written.getOldItem().getValuesMap())
              : NullNode.getInstance());
    }
    console.println((json ? report : report.get("old")).toString());
  }
}

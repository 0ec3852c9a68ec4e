package chord.cli.ring;

import static chord.cli.common.CommandException.require;

import chord.cli.common.ClientCommand;
import chord.cli.common.TextColumns;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.proto.Limits;
import chord.proto.v1.HotKey;
import chord.proto.v1.HotPartition;
import chord.proto.v1.NodeUsage;
import chord.proto.v1.RequestRate;
import chord.proto.v1.TableSize;
import chord.proto.v1.TopResponse;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "top", description = "Show the sizes of nodes and tables, and the hottest keys.")
public final class TopCommand extends ClientCommand {
  /** Counts lag by about a second under any writes, which is not worth a word. */
  private static final long NOTABLE_LAG_MILLIS = 5000;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Show up to N hot keys and N hot partitions. Default: 10.")
  int limit = 10;

  @Override
  public void run(ChordClient client) {
    require(
        limit >= 1 && limit <= Limits.MAX_HOT_KEYS,
        "--limit must be 1 to " + Limits.MAX_HOT_KEYS,
        "");
    TopResponse top = client.top(limit).orThrow();
    print(
        () -> toJson(top),
        () -> {
          printNodes(top);
          printTables(top);
          printHot(top);
          printNotes(top);
        });
  }

  private void printNodes(TopResponse top) {
    TextColumns rows = new TextColumns().row("NODE", "KEYS", "SIZE", "READS/S", "WRITES/S");
    for (NodeUsage node : top.getNodesList()) {
      rows.row(
          node.getAddress(),
          Wording.number(node.getKeys()),
          Wording.size(node.getBytes()),
          reads(node.getRate()),
          writes(node.getRate()));
    }
    rows.print(console);
  }

  private void printTables(TopResponse top) {
    TextColumns rows =
        new TextColumns()
            .row("TABLE", "ITEMS", "SIZE")
            .row(
                "(plain keys)",
                Wording.number(top.getPlainKeys()),
                Wording.size(top.getPlainBytes()));
    for (TableSize table : top.getTablesList()) {
      rows.row(table.getName(), Wording.number(table.getItems()), Wording.size(table.getBytes()));
    }
    printApart(rows);
    if (top.getTablesOmitted() > 0) {
      console.println("and " + Wording.count(top.getTablesOmitted(), "smaller table"));
    }
  }

  private void printHot(TopResponse top) {
    TextColumns keys = new TextColumns().row("READS/S", "WRITES/S", "LEADER", "KEY");
    for (HotKey hot : top.getHotKeysList()) {
      RequestRate rate = hot.getRate();
      keys.row(reads(rate), writes(rate), hot.getLeader(), Wording.printable(hot.getKey()));
    }
    TextColumns partitions =
        new TextColumns().row("READS/S", "WRITES/S", "LEADER", "TABLE", "PARTITION");
    for (HotPartition hot : top.getHotPartitionsList()) {
      partitions.row(
          reads(hot.getRate()),
          writes(hot.getRate()),
          hot.getLeader(),
          hot.getTable() + (hot.getIndex().isEmpty() ? "" : "/" + hot.getIndex()),
          Wording.printable(
              hot.getPartition().hasStringValue()
                  ? hot.getPartition().getStringValueBytes()
                  : ByteString.copyFromUtf8(ItemJson.write(hot.getPartition()).toString())));
    }
    if (top.getHotKeysCount() > 0) {
      printApart(keys);
    }
    if (top.getHotPartitionsCount() > 0) {
      printApart(partitions);
    }
    if (top.getHotKeysCount() + top.getHotPartitionsCount() == 0) {
      console.println("");
      console.println("No key or partition is hot.");
    }
  }

  /** A line for each node whose count of keys is well behind. */
  static List<String> lagNotes(TopResponse top) {
    return top.getNodesList().stream()
        .filter(node -> node.getLagMillis() >= NOTABLE_LAG_MILLIS)
        .map(
            node ->
                Wording.format(
                    "note: %s is still counting the changes of the last %,d s",
                    node.getAddress(), node.getLagMillis() / 1000))
        .toList();
  }

  private void printNotes(TopResponse top) {
    lagNotes(top).forEach(console::println);
    if (!top.getComplete()) {
      console.println(
          "warning: the tables' sizes may be off, since nodes are silent or ranges are changing hands; see `chord ring`");
    }
  }

  private void printApart(TextColumns rows) {
    console.println("");
    rows.print(console);
  }

  private static String reads(RequestRate rate) {
    return perSecond(rate.getReadsPerSecond());
  }

  private static String writes(RequestRate rate) {
    return perSecond(rate.getWritesPerSecond());
  }

  private static String perSecond(double rate) {
    return Wording.format(rate >= 0.05 && rate < 10 ? "%.1f" : "%,.0f", rate);
  }

  private static ObjectNode toJson(TopResponse top) {
    ObjectNode json = Json.object().put("complete", top.getComplete());
    ArrayNode nodes = json.putArray("nodes");
    for (NodeUsage node : top.getNodesList()) {
      ObjectNode entry =
          nodes
              .addObject()
              .put("id", node.getId())
              .put("address", node.getAddress())
              .put("keys", node.getKeys())
              .put("bytes", node.getBytes())
              .put("lag_seconds", node.getLagMillis() / 1e3);
      putRate(entry, node.getRate());
    }
    json.put("plain_keys", top.getPlainKeys()).put("plain_bytes", top.getPlainBytes());
    ArrayNode tables = json.putArray("tables");
    for (TableSize table : top.getTablesList()) {
      tables
          .addObject()
          .put("name", table.getName())
          .put("items", table.getItems())
          .put("bytes", table.getBytes());
    }
    json.put("tables_omitted", top.getTablesOmitted());
    ArrayNode keys = json.putArray("hot_keys");
    for (HotKey hot : top.getHotKeysList()) {
      ObjectNode entry = keys.addObject();
      Json.putBytes(entry, "key", hot.getKey());
      putRate(entry.put("leader", hot.getLeader()), hot.getRate());
    }
    ArrayNode partitions = json.putArray("hot_partitions");
    for (HotPartition hot : top.getHotPartitionsList()) {
      ObjectNode entry =
          partitions
              .addObject()
              .put("table", hot.getTable())
              .put("index", hot.getIndex().isEmpty() ? null : hot.getIndex());
      entry.set("partition", ItemJson.write(hot.getPartition()));
      putRate(entry.put("leader", hot.getLeader()), hot.getRate());
    }
    return json;
  }

  private static void putRate(ObjectNode json, RequestRate rate) {
    json.put("reads_per_second", Math.round(100 * rate.getReadsPerSecond()) / 100.0)
        .put("writes_per_second", Math.round(100 * rate.getWritesPerSecond()) / 100.0);
  }
}

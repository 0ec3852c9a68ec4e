package chord.cli.table;

import static chord.cli.common.CommandException.require;

import chord.cli.common.CommandException;
import chord.cli.common.Exit;
import chord.cli.common.ProgressLine;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.cli.text.MalformedException;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.client.Tables;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.IndexDescription;
import chord.proto.v1.IndexState;
import chord.proto.v1.ItemPage;
import chord.proto.v1.ScanTableRequest;
import chord.proto.v1.StoredItem;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A command that prints items page by page, and then how many it read to find them. */
abstract class PagingCommand extends NamedTableCommand {
  @Option(
      names = "--where",
      paramLabel = "COND",
      description = "Only the items that pass this. The others are still read. May be repeated.")
  List<String> where = List.of();

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "Stop after N items, and give a cursor. Default: all.")
  @Nullable Integer limit;

  @Option(
      names = "--after",
      paramLabel = "CURSOR",
      description = "Go on from where the same command stopped.")
  String after = "";

  @Option(
      names = "--after-key",
      paramLabel = "JSON",
      description =
          "Start after this key, which no item need have: an object with the key attributes of the table, and of the index if one is read.")
  @Nullable String afterKey;

  @Option(
      names = "--read-limit",
      paramLabel = "N",
      description = "Stop after reading N items, whether or not they pass --where.")
  @Nullable Integer readLimit;

  @Option(
      names = "--byte-limit",
      paramLabel = "N",
      description = "Stop once the items read come to N bytes.")
  @Nullable Integer byteLimit;

  @Option(
      names = "--index",
      paramLabel = "INDEX",
      description = "Read this index rather than the table.")
  String index = "";

  @Mixin SelectOption select = new SelectOption();

  private long returned;
  private long read;
  private boolean begun;

  private Map<String, AttributeValue> lastKey = Map.of();

  /** Takes the fields that a query and a scan have in common, and the keys of what is read. */
  abstract Iterable<ItemPage> pages(Tables tables, Schema.Keys keys, ScanTableRequest common);

  @Override
  public final void run(ChordClient client) {
    ByteString cursor = decode(after);
    ScanTableRequest.Builder common =
        ScanTableRequest.newBuilder()
            .setTable(table)
            .setIndex(index)
            .addAllProjection(select.projection())
            .setLimit(limit("--limit", limit))
            .setReadLimit(limit("--read-limit", readLimit))
            .setByteLimit(limit("--byte-limit", byteLimit))
            .putAllAfter(startKey())
            .setCursor(cursor);
    Schema schema = schema(client);
    common.addAllFilter(Expression.tests("--where", where, schema));
    Schema.Keys keys = index.isEmpty() ? schema.keys() : keysOfReady(schema.index(index));
    try (ProgressLine progress = new ProgressLine(console)) {
      for (ItemPage page : pages(client.tables(), keys, common.build())) {
        print(page);
        cursor = page.getNextCursor();
        if (!console.outIsTerminal()) {
          progress.show(counts());
        }
      }
    } catch (Outcome.FailedException e) {
      throw explain(e.failure(), cursor);
    }
    finish(cursor.isEmpty() ? null : encode(cursor));
  }

  private static int limit(String option, @Nullable Integer given) {
    require(
        given == null || given >= 1, option + " must be at least 1", "Give none for all items.");
    return given == null ? 0 : given;
  }

  private Map<String, AttributeValue> startKey() {
    if (afterKey == null) {
      return Map.of();
    }
    try {
      Map<String, AttributeValue> key = ItemJson.readItem(afterKey).getValuesMap();
      MalformedException.require(!key.isEmpty(), "it has no attributes");
      return key;
    } catch (MalformedException e) {
      throw CommandException.badInput("--after-key: " + e.getMessage(), "");
    }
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

  /** With --json too, so that no more than a page is ever held. */
  private void print(ItemPage page) {
    StringBuilder text = new StringBuilder(json && !begun ? "{\"items\":[" : "");
    for (StoredItem item : page.getItemsList()) {
      text.append(json && returned > 0 ? "," : "").append(ItemJson.write(item));
      text.append(json ? "" : "\n");
      returned++;
    }
    begun = true;
    read += page.getRead();
    lastKey = page.getLastKeyCount() == 0 ? lastKey : page.getLastKeyMap();
    console.write(ByteString.copyFromUtf8(text.toString()));
  }

  private void finish(@Nullable String next) {
    if (json) {
      ObjectNode rest = Json.object().put("next", next).put("returned", returned).put("read", read);
      rest.set("last_key", lastKey.isEmpty() ? rest.nullNode() : ItemJson.write(lastKey));
      console.println("]," + rest.toString().substring(1));
    } else {
      console.warn(counts() + (next == null ? "" : "; for more, add --after " + next));
    }
  }

  private CommandException explain(Outcome.Failure<?> failure, ByteString cursor) {
    CommandException plain = CommandException.of(failure);
    return begun
        ? plain.withAdvice(
            "The output is incomplete: it ends after %s. To go on, add --after %s"
                .formatted(Wording.count(returned, "item"), encode(cursor)))
        : plain;
  }

  private String counts() {
    return Wording.format("%s returned, %,d read", Wording.count(returned, "item"), read);
  }

  private static String encode(ByteString cursor) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(cursor.toByteArray());
  }

  private static ByteString decode(String cursor) {
    try {
      return ByteString.copyFrom(Base64.getUrlDecoder().decode(cursor.strip()));
    } catch (IllegalArgumentException e) {
      throw CommandException.badInput(
          "--after: " + Wording.quoted(cursor) + " is not a cursor",
          "Give one that the same command printed.");
    }
  }
}

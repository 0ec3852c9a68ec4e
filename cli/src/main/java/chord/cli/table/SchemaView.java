package chord.cli.table;

import chord.cli.common.Console;
import chord.cli.common.TextColumns;
import chord.cli.text.Json;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.proto.v1.IndexDescription;
import chord.proto.v1.IndexState;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.TableDescription;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How a table's description is shown. */
public final class SchemaView {
  private SchemaView() {}

  static ObjectNode json(Schema schema) {
    TableDescription table = schema.table();
    ObjectNode json =
        putKeys(Json.object().put("name", table.getName()), schema.keys())
            .put("dropping", table.getDropping());
    json.put("created_at", createdAt(table).orElse(null));
    putTtlAttribute(json, schema);
    json.put("updating_ttl", table.getUpdatingTtl());
    new TreeMap<>(table.getLabelsMap()).forEach(json.putObject("labels")::put);
    ArrayNode indexes = json.putArray("indexes");
    for (IndexDescription index : table.getIndexesList()) {
      putKeys(indexes.addObject().put("name", index.getName()), Schema.Keys.of(index))
          .put("state", word(index))
          .put("progress", index.getProgress())
          .put("indexed", index.getIndexed())
          .put("skipped", index.getSkipped());
    }
    return json;
  }

  static void print(Schema schema, Console console) {
    TableDescription table = schema.table();
    TextColumns rows = new TextColumns().row("KIND", "NAME", "PARTITION KEY", "SORT KEY", "STATE");
    row(rows, "table", table.getName(), schema.keys(), table.getDropping() ? "dropping" : "active");
    for (IndexDescription index : table.getIndexesList()) {
      row(rows, "index", index.getName(), Schema.Keys.of(index), state(index));
    }
    rows.print(console);
    if (!schema.ttlAttribute().isEmpty() || table.getUpdatingTtl()) {
      console.println(expiry(schema));
    }
    // As JSON strings, so that no label can break its line or drive the terminal.
    new TreeMap<>(table.getLabelsMap())
        .forEach(
            (name, text) ->
                console.println("label " + new TextNode(name) + " = " + new TextNode(text)));
    createdAt(table).ifPresent(time -> console.println("created at " + time));
  }

  /** Whether and by what the table's items expire. */
  static String expiry(Schema schema) {
    boolean updating = schema.table().getUpdatingTtl();
    if (schema.ttlAttribute().isEmpty()) {
      return updating
          ? "expiry is being turned off; until then items may expire"
          : "no item expires";
    }
    return "items expire by %s, in seconds since 1970%s"
        .formatted(
            Wording.quoted(schema.ttlAttribute()),
            updating ? "; older items are still being updated" : "");
  }

  private static Optional<String> createdAt(TableDescription table) {
    return Optional.of(table.getCreatedAtMillis())
        .filter(millis -> millis != 0)
        .map(millis -> Instant.ofEpochMilli(millis).toString());
  }

  /** Such as "ready" or "building: 40% done, 12 items so far". */
  public static String state(IndexDescription index) {
    String state = word(index);
    if (index.getState() == IndexState.INDEX_STATE_BUILDING) {
      state +=
          ": %d%% done, %s so far"
              .formatted(
                  (int) (100 * index.getProgress()), Wording.count(index.getIndexed(), "item"));
    }
    return index.getSkipped() == 0
        ? state
        : "%s (left out %s with a key of the wrong type or size)"
            .formatted(state, Wording.count(index.getSkipped(), "item"));
  }

  private static String word(IndexDescription index) {
    return index.getState().name().replace("INDEX_STATE_", "").toLowerCase(Locale.ROOT);
  }

  public static ObjectNode putKeys(ObjectNode json, Schema.Keys keys) {
    json.set("partition_key", json(keys.partition()));
    return json.set("sort_key", keys.sort() == null ? json.nullNode() : json(keys.sort()));
  }

  /** Adds nothing for a table that has none. */
  public static void putTtlAttribute(ObjectNode json, Schema schema) {
    if (!schema.ttlAttribute().isEmpty()) {
      json.put("ttl_attribute", schema.ttlAttribute());
    }
  }

  private static ObjectNode json(KeyAttribute key) {
    return Json.object().put("name", key.getName()).put("type", ValueType.of(key).word());
  }

  private static void row(
      TextColumns rows, String kind, String name, Schema.Keys keys, String state) {
    rows.row(kind, name, text(keys.partition()), text(keys.sort()), state);
  }

  /** Such as "user:string, time:number". */
  public static String text(Schema.Keys keys) {
    return text(keys.partition()) + (keys.sort() == null ? "" : ", " + text(keys.sort()));
  }

  private static String text(@Nullable KeyAttribute key) {
    return key == null ? "-" : key.getName() + ":" + ValueType.of(key).word();
  }
}

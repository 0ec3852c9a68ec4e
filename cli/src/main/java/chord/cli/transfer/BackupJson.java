package chord.cli.transfer;

import static chord.cli.text.MalformedException.require;

import chord.cli.table.Schema;
import chord.cli.table.SchemaView;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.cli.text.MalformedException;
import chord.cli.text.Wording;
import chord.client.Items;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.IndexDescription;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.KeyType;
import chord.proto.v1.TableDescription;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The lines of a backup as JSON. A plain key is an {@link EntryLine}, and any other line names its
 * kind in {@code type}. An unknown kind or field is refused, so an import never drops data that a
 * later version has added.
 */
final class BackupJson {
  private static final JsonFactory JSON = new JsonFactory();
  private static final String NEWER = "if a newer chord wrote the file, import it with that one";

  private BackupJson() {}

  static ByteString write(BackupLine line) {
    if (line instanceof BackupLine.Key key) {
      return EntryLine.write(key.entry());
    } else if (line instanceof BackupLine.Item item) {
      return Json.line(
          about("item", item.table()).set("item", ItemJson.write(item.item().getValuesMap())));
    } else if (line instanceof BackupLine.Definition definition) {
      return Json.line(write(definition.table()));
    } else if (line instanceof BackupLine.Dropped dropped) {
      return Json.line(about("dropped", dropped.table()));
    }
    return Json.line(Json.object().put("type", line instanceof BackupLine.Begin ? "begin" : "end"));
  }

  static BackupLine read(String line) throws IOException, MalformedException {
    String type = line.startsWith("{\"key") ? null : typeOf(line);
    if (type == null) {
      return new BackupLine.Key(EntryLine.read(line));
    }
    Reader reader = readerOf(type);
    Fields fields = new Fields(ItemJson.readEnvelope(line, "item"));
    fields.text("type");
    BackupLine read = reader.from(fields);
    fields.requireNoMore();
    return read;
  }

  private static ObjectNode about(String type, String table) {
    return Json.object().put("type", type).put("table", table);
  }

  private static ObjectNode write(TableDescription table) {
    ObjectNode json = SchemaView.putKeys(about("table", table.getName()), new Schema(table).keys());
    SchemaView.putTtlAttribute(json, new Schema(table));
    if (table.getLabelsCount() > 0) {
      json.set("labels", ItemJson.write(Items.value(new TreeMap<>(table.getLabelsMap()))));
    }
    ArrayNode indexes = json.putArray("indexes");
    for (IndexDescription index : table.getIndexesList()) {
      SchemaView.putKeys(indexes.addObject().put("name", index.getName()), Schema.Keys.of(index));
    }
    return json;
  }

  /** Null if the line has no type, or is broken before it. */
  private static @Nullable String typeOf(String line) throws IOException {
    try (JsonParser json = JSON.createParser(line)) {
      json.nextToken();
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        json.nextToken();
        if ("type".equals(json.currentName())) {
          return json.getText();
        }
        json.skipChildren();
      }
      return null;
    } catch (JsonProcessingException broken) {
      return null;
    }
  }

  private interface Reader {
    BackupLine from(Fields fields) throws MalformedException;
  }

  private static Reader readerOf(String type) throws MalformedException {
    return switch (type) {
      case "item" -> fields -> new BackupLine.Item(fields.text("table"), fields.map("item"));
      case "table" -> fields -> new BackupLine.Definition(table(fields));
      case "dropped" -> fields -> new BackupLine.Dropped(fields.text("table"));
      case "begin" -> fields -> new BackupLine.Begin();
      case "end" -> fields -> new BackupLine.End();
      default ->
          throw new MalformedException(
              "unknown type of line " + Wording.quoted(type) + "; " + NEWER);
    };
  }

  private static TableDescription table(Fields fields) throws MalformedException {
    TableDescription.Builder table =
        TableDescription.newBuilder()
            .setName(fields.text("table"))
            .setPartitionKey(key(fields.map("partition_key")));
    if (fields.has("sort_key")) {
      table.setSortKey(key(fields.map("sort_key")));
    }
    if (fields.has("ttl_attribute")) {
      table.setTtlAttribute(fields.text("ttl_attribute"));
    }
    if (fields.has("labels")) {
      AttributeMap labels = fields.map("labels");
      Fields texts = new Fields(labels);
      for (String name : labels.getValuesMap().keySet()) {
        table.putLabels(name, texts.text(name));
      }
    }
    if (fields.has("indexes")) {
      for (AttributeMap index : fields.maps("indexes")) {
        table.addIndexes(index(new Fields(index)));
      }
    }
    return table.build();
  }

  private static IndexDescription index(Fields fields) throws MalformedException {
    IndexDescription.Builder index =
        IndexDescription.newBuilder()
            .setName(fields.text("name"))
            .setPartitionKey(key(fields.map("partition_key")));
    if (fields.has("sort_key")) {
      index.setSortKey(key(fields.map("sort_key")));
    }
    fields.requireNoMore();
    return index.build();
  }

  private static KeyAttribute key(AttributeMap json) throws MalformedException {
    Fields fields = new Fields(json);
    KeyAttribute.Builder key = KeyAttribute.newBuilder().setName(fields.text("name"));
    switch (fields.text("type")) {
      case "string" -> key.setType(KeyType.KEY_TYPE_STRING);
      case "number" -> key.setType(KeyType.KEY_TYPE_NUMBER);
      case "binary" -> key.setType(KeyType.KEY_TYPE_BINARY);
      default -> throw new MalformedException("a key's type must be string, number or binary");
    }
    fields.requireNoMore();
    return key.build();
  }

  /** The fields of one object that have not been read yet. A null counts as absent. */
  private static final class Fields {
    private final Map<String, AttributeValue> unread;

    Fields(AttributeMap object) {
      unread = new LinkedHashMap<>(object.getValuesMap());
      unread.values().removeIf(AttributeValue::hasNullValue);
    }

    boolean has(String name) {
      return unread.containsKey(name);
    }

    String text(String name) throws MalformedException {
      return take(name, AttributeValue.KindCase.STRING_VALUE, "a string").getStringValue();
    }

    AttributeMap map(String name) throws MalformedException {
      return take(name, AttributeValue.KindCase.MAP_VALUE, "an object").getMapValue();
    }

    List<AttributeMap> maps(String name) throws MalformedException {
      List<AttributeMap> maps = new ArrayList<>();
      AttributeValue list = take(name, AttributeValue.KindCase.LIST_VALUE, "a list");
      for (AttributeValue element : list.getListValue().getValuesList()) {
        require(element.hasMapValue(), Wording.quoted(name) + " must be a list of objects");
        maps.add(element.getMapValue());
      }
      return maps;
    }

    void requireNoMore() throws MalformedException {
      Set<String> names = unread.keySet();
      if (!names.isEmpty()) {
        throw new MalformedException(
            "unknown field " + Wording.quoted(names.iterator().next()) + "; " + NEWER);
      }
    }

    private AttributeValue take(String name, AttributeValue.KindCase kind, String shape)
        throws MalformedException {
      AttributeValue value = unread.remove(name);
      if (value == null || value.getKindCase() != kind) {
        throw new MalformedException(
            Wording.quoted(name) + (value == null ? " is missing" : " must be " + shape));
      }
      return value;
    }
  }
}

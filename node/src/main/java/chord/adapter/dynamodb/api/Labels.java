package chord.adapter.dynamodb.api;

import chord.core.table.IndexDefinition;
import chord.core.table.KeySchema;
import chord.core.table.TableDefinition;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's labels keep what only DynamoDB knows of it. The labels of the table and of an
 * index are JSON: the members of its description that the ring cannot supply. Any client may change
 * labels, so one that is missing or damaged reads as empty.
 */
public final class Labels {
  public static final String TABLE = "dynamodb.table";
  public static final String INDEX_PREFIX = "dynamodb.index.";
  public static final String TAG_PREFIX = "dynamodb.tag.";

  /** The last few calls that have changed the table, by which a resent one is recognised. */
  public static final String CALLS = "dynamodb.calls";

  /** True in the label of a local index. */
  public static final String LOCAL = "Local";

  private static final ObjectReader JSON = new JsonMapper().reader();

  private Labels() {}

  public static ObjectNode ofTable(TableDefinition table) {
    return parse(table.labels().get(TABLE));
  }

  /** Empty too if the label is left from an index of this name that had another key. */
  public static ObjectNode ofIndex(TableDefinition table, IndexDefinition index) {
    ObjectNode label = parse(table.labels().get(INDEX_PREFIX + index.name()));
    return keySchema(index.key()).equals(label.get("KeySchema")) ? label : Json.object();
  }

  /** The key as a description gives it. */
  public static ArrayNode keySchema(KeySchema key) {
    ArrayNode elements = Json.array();
    for (KeySchema.Part part : key.parts()) {
      String type = elements.isEmpty() ? "HASH" : "RANGE";
      elements.addObject().put("AttributeName", part.attribute()).put("KeyType", type);
    }
    return elements;
  }

  private static ObjectNode parse(@Nullable String label) {
    try {
      return label != null && JSON.readTree(label) instanceof ObjectNode json
          ? json
          : Json.object();
    } catch (JsonProcessingException damaged) {
      return Json.object();
    }
  }
}

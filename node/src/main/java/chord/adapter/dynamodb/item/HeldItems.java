package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Item;
import chord.core.table.ItemSize;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the items of an answer while more are read. They are kept as JSON text, which can be
 * charged exactly: a decoded item of small values takes many times the size that it counts for.
 */
final class HeldItems {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private HeldItems() {}

  /** Throws if the node has no room for the item. */
  static JsonNode require(Item item, Backend backend) {
    JsonNode json = hold(item, backend);
    if (json == null) {
      throw ApiException.overloaded();
    }
    return json;
  }

  /** The item as a part of the answer; null if the node has no room for it. */
  static @Nullable JsonNode hold(Item item, Backend backend) {
    try {
      String json = MAPPER.writeValueAsString(AttributeJson.write(item));
      return backend.hold(ItemSize.of(json)) ? Json.array().rawValueNode(new RawValue(json)) : null;
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}

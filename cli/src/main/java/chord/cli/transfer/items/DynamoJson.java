package chord.cli.transfer.items;

import static chord.cli.text.MalformedException.require;

import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.client.Items;
import chord.proto.v1.AttributeList;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads DynamoDB's typed JSON, in which each value is wrapped in its type: <code>{"N": "1"}</code>.
 *
 * <p>An item is typed if its partition key is. No key may be a map, so no ordinary item that a
 * table would take can be mistaken for a typed one.
 */
final class DynamoJson {
  /** Where the item is: bare, in a line of an export, or in a request of a batch. */
  private static final List<String> PLACES = List.of("", "/Item", "/PutRequest/Item");

  private static final Set<String> KEY_TYPES = Set.of("S", "N", "B");

  private final ObjectMapper mapper =
      new ObjectMapper(
              JsonFactory.builder()
                  .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxTokenCount(2 << 20).build())
                  .build())
          .enable(
              DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY,
              DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final String partitionKey;

  DynamoJson(String partitionKey) {
    this.partitionKey = partitionKey;
  }

  /** Empty if the text is not a typed item. */
  Optional<AttributeMap> read(String text) throws MalformedException {
    JsonNode json;
    try {
      json = mapper.readTree(text);
    } catch (JsonProcessingException broken) {
      return Optional.empty();
    }
    require(
        !json.has("DeleteRequest") && !(json.has("Keys") && json.has("Metadata")),
        "this is a change from a DynamoDB incremental export or batch, not an item;"
            + " import a full export");
    for (String place : PLACES) {
      JsonNode key = json.at(place).path(partitionKey);
      if (KEY_TYPES.stream().anyMatch(key::has) && (place.isEmpty() || json.size() == 1)) {
        return Optional.of(attributes(json.at(place), 0));
      }
    }
    return Optional.empty();
  }

  private AttributeMap attributes(JsonNode json, int depth) throws MalformedException {
    AttributeMap.Builder map = AttributeMap.newBuilder();
    for (Map.Entry<String, JsonNode> field : json.properties()) {
      try {
        map.putValues(ItemJson.text(field.getKey()), value(field.getValue(), depth));
      } catch (MalformedException e) {
        throw depth > 0
            ? e
            : new MalformedException(
                "attribute " + Wording.quoted(field.getKey()) + ": " + e.getMessage());
      }
    }
    return map.build();
  }

  private AttributeValue value(JsonNode typed, int depth) throws MalformedException {
    if (!typed.isObject() || typed.size() != 1) {
      throw notTyped(typed);
    }
    String type = typed.fieldNames().next();
    JsonNode data = typed.get(type);
    if (KEY_TYPES.contains(type)) {
      return scalar(type, data);
    } else if (type.equals("BOOL") && data.isBoolean()) {
      return Items.value(data.booleanValue());
    } else if (type.equals("NULL") && data.booleanValue()) {
      return Items.value(null);
    } else if (type.equals("M") && data.isObject()) {
      return AttributeValue.newBuilder()
          .setMapValue(attributes(data, ItemJson.deeper(depth)))
          .build();
    } else if (List.of("L", "SS", "NS", "BS").contains(type) && data.isArray()) {
      return list(type, data, ItemJson.deeper(depth));
    }
    throw notTyped(typed);
  }

  private AttributeValue list(String type, JsonNode elements, int depth) throws MalformedException {
    boolean isSet = !type.equals("L");

    AttributeList.Builder list = AttributeList.newBuilder();
    for (JsonNode element : elements) {
      list.addValues(isSet ? scalar(type.substring(0, 1), element) : value(element, depth));
    }
    return isSet
        ? ItemJson.set(list.getValuesList())
        : AttributeValue.newBuilder().setListValue(list).build();
  }

  private static AttributeValue scalar(String type, JsonNode data) throws MalformedException {
    require(data.isTextual(), "DynamoDB's JSON has each value of type " + type + " in quotes");
    return switch (type) {
      case "N" -> ValueType.NUMBER.read(data.textValue());
      case "B" -> ValueType.BINARY.read(data.textValue());
      default -> Items.value(ItemJson.text(data.textValue()));
    };
  }

  private static MalformedException notTyped(JsonNode json) {
    return new MalformedException(
        "the key is in DynamoDB's typed JSON, but %s is not a typed value such as {\"S\": \"text\"}"
            .formatted(Wording.quoted(json.toString())));
  }
}

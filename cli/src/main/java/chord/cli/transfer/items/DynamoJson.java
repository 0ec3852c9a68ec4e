package chord.cli.transfer.items;

import static chord.cli.text.MalformedException.require;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.adapter.grpc.codec.ItemCodec;
import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.cli.text.Wording;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.proto.v1.AttributeMap;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Finds an item in a file of DynamoDB's typed JSON, which {@link AttributeJson} reads.
 *
 * <p>An item is typed if its partition key is. No key may be a map, so no ordinary item that a
 * table would take can be mistaken for a typed one.
 */
final class DynamoJson {
  /** Where the item is: bare, in a line of an export, or in a request of a batch. */
  private static final List<String> PLACES = List.of("", "/Item", "/PutRequest/Item");

  private static final Set<String> KEY_TYPES = Set.of("S", "N", "B");
  private static final int LONGEST_REASON = 200;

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
        return Optional.of(item(json.at(place)));
      }
    }
    return Optional.empty();
  }

  private static AttributeMap item(JsonNode json) throws MalformedException {
    Map<String, Attribute> attributes = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> field : json.properties()) {
      try {
        attributes.put(field.getKey(), AttributeJson.read(field.getValue()));
      } catch (ApiException e) {
        throw new MalformedException(
            "the key is in DynamoDB's typed JSON, but attribute %s is not a typed value such as {\"N\": \"1\"}: %s"
                .formatted(Wording.quoted(field.getKey()), reason(e)));
      }
    }
    // Protobuf would turn half a surrogate pair into a question mark.
    ItemJson.text(json.toString());
    return ItemCodec.map(new Item(attributes));
  }

  /** DynamoDB's messages may quote a whole value. */
  private static String reason(ApiException fault) {
    String message = String.valueOf(fault.getMessage());
    return message.length() > LONGEST_REASON
        ? message.substring(0, LONGEST_REASON) + "..."
        : message;
  }
}

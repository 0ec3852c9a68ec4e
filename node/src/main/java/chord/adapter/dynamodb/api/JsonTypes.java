package chord.adapter.dynamodb.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;

/** Takes a JSON value as the type that the model gives it, or throws a SerializationException. */
public final class JsonTypes {
  private JsonTypes() {}

  public static String string(JsonNode value) {
    expect(value.isTextual(), value, "String");
    return value.textValue();
  }

  public static boolean bool(JsonNode value) {
    expect(value.isBoolean(), value, "Boolean");
    return value.booleanValue();
  }

  public static int integer(JsonNode value) {
    expect(value.canConvertToExactIntegral() && value.canConvertToInt(), value, "Integer");
    return value.intValue();
  }

  public static long longInteger(JsonNode value) {
    expect(value.canConvertToExactIntegral() && value.canConvertToLong(), value, "Long");
    return value.longValue();
  }

  public static ObjectNode object(JsonNode value) {
    expect(value.isObject(), value, "a structure or map");
    return (ObjectNode) value;
  }

  public static ArrayNode array(JsonNode value) {
    expect(value.isArray(), value, "a list");
    return (ArrayNode) value;
  }

  private static String scalarName(JsonNode value) {
    return value.isBoolean() ? value.asText().toUpperCase(Locale.ROOT) : value.getNodeType().name();
  }

  private static void expect(boolean fits, JsonNode value, String type) {
    if (!fits) {
      throw ApiException.serialization(
          switch (value.getNodeType()) {
            case OBJECT -> "Start of structure or map found where not expected";
            case ARRAY -> "Start of list found where not expected";
            default -> scalarName(value) + "_VALUE cannot be converted to " + type;
          });
    }
  }
}

package chord.cli.text;

import static chord.cli.text.MalformedException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import chord.client.Items;
import chord.core.table.TableLimits;
import chord.proto.v1.AttributeList;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.StoredItem;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Items as plain JSON, exactly: what is written reads back as the same item.
 *
 * <p>Numbers never pass through a double. Binary is <code>{"$base64": "AAEC"}</code>. So that no
 * map is taken for it, a map's own name of dollars and {@code base64} is written with one dollar
 * more. A set is <code>{"$set": [1, 2]}</code>, and a map gets a dollar more only if it has just
 * that shape.
 */
public final class ItemJson {
  public static final String TOO_LARGE = "over the limit of 400 KiB for an item";

  private static final String BINARY = "$base64";
  private static final Pattern LIKE_BINARY = Pattern.compile("\\$+base64");
  private static final String BINARY_SHAPE =
      "binary is {\"$base64\": \"AAEC\"} and nothing more; a map spells that name \"$$base64\"";

  private static final String SET = "$set";
  private static final Pattern LIKE_SET = Pattern.compile("\\$+set");

  private static final int ENVELOPE_TOKENS = 16;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNameLength(TableLimits.ITEM_BYTES)
                  .maxNumberLength(TableLimits.ITEM_BYTES)
                  // No byte of an item makes more: a set of one empty binary has 9 for 2.
                  .maxTokenCount(5L * TableLimits.ITEM_BYTES + ENVELOPE_TOKENS)
                  .build())
          .build();

  private ItemJson() {}

  public static ObjectNode write(StoredItem item) {
    return write(item.getAttributesMap());
  }

  public static ObjectNode write(Map<String, AttributeValue> item) {
    ObjectNode json = Json.object();
    item.forEach((name, value) -> json.set(name, write(value)));
    return json;
  }

  public static AttributeMap readItem(String text) throws MalformedException {
    return readWhole(text, json -> readObject(json, null));
  }

  /** Reads an object that may hold an item under this name. The item nests as deep as any. */
  public static AttributeMap readEnvelope(String text, String itemName) throws MalformedException {
    return readWhole(text, json -> readObject(json, itemName));
  }

  /** Reads the value of one top-level attribute. */
  public static AttributeValue readValue(String text) throws MalformedException {
    return readWhole(text, json -> read(json, 0));
  }

  /** How many characters the string, list or map takes that the text begins with. */
  public static int lengthOfLeading(String text) throws MalformedException {
    return parse(
        text,
        json -> {
          read(json, 0);
          return (int) json.currentLocation().getCharOffset();
        });
  }

  public static JsonNode write(AttributeValue value) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    return switch (value.getKindCase()) {
      case STRING_VALUE -> nodes.textNode(value.getStringValue());
      case NUMBER_VALUE ->
          nodes.rawValueNode(new RawValue(new BigDecimal(value.getNumberValue()).toPlainString()));
      case BINARY_VALUE -> Json.object().put(BINARY, value.getBinaryValue().toByteArray());
      case BOOL_VALUE -> nodes.booleanNode(value.getBoolValue());
      case LIST_VALUE ->
          nodes
              .arrayNode()
              .addAll(value.getListValue().getValuesList().stream().map(ItemJson::write).toList());
      case MAP_VALUE -> write(value.getMapValue());
      case STRING_SET_VALUE -> writeSet(value.getStringSetValue().getMembersList());
      case NUMBER_SET_VALUE ->
          writeSet(
              value.getNumberSetValue().getMembersList().stream().map(BigDecimal::new).toList());
      case BINARY_SET_VALUE -> writeSet(value.getBinarySetValue().getMembersList());
      case NULL_VALUE, KIND_NOT_SET -> nodes.nullNode();
    };
  }

  private static ObjectNode writeSet(List<?> members) {
    return Json.object().set(SET, write(Items.value(members)));
  }

  private static ObjectNode write(AttributeMap map) {
    ObjectNode json = Json.object();
    boolean likeSet = isLikeSet(map);
    map.getValuesMap()
        .forEach(
            (name, value) ->
                json.set(likeSet || isLikeBinary(name) ? "$" + name : name, write(value)));
    return json;
  }

  private interface Reading<T> {
    T from(JsonParser json) throws IOException, MalformedException;
  }

  private static <T> T readWhole(String text, Reading<T> reading) throws MalformedException {
    return parse(
        text,
        json -> {
          T whole = reading.from(json);
          require(json.nextToken() == null, "more follows the JSON; give one at a time");
          return whole;
        });
  }

  private static <T> T parse(String text, Reading<T> reading) throws MalformedException {
    try (JsonParser json = JSON.createParser(text.toCharArray())) {
      require(json.nextToken() != null, "there is no JSON");
      return reading.from(json);

    } catch (StreamConstraintsException e) {
      throw new MalformedException(TOO_LARGE);
    } catch (JsonProcessingException e) {
      throw new MalformedException(MalformedException.explain(e));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads the value at the current token, which is inside this many lists and maps. */
  private static AttributeValue read(JsonParser json, int depth)
      throws IOException, MalformedException {
    return switch (json.currentToken()) {
      case VALUE_STRING -> Items.value(text(json.getText()));
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> ValueType.NUMBER.read(json.getText());
      case VALUE_TRUE, VALUE_FALSE -> Items.value(json.getBooleanValue());
      case START_ARRAY -> readList(json, deeper(depth));
      case START_OBJECT ->
          BINARY.equals(json.nextFieldName())
              ? readBinary(json)
              : mapOrSet(readFields(json, deeper(depth), null));
      default -> Items.value(null);
    };
  }

  private static AttributeValue mapOrSet(AttributeMap map) throws MalformedException {
    if (!isLikeSet(map)) {
      return AttributeValue.newBuilder().setMapValue(map).build();
    }
    String name = map.getValuesMap().keySet().iterator().next();
    AttributeValue list = map.getValuesOrThrow(name);
    return name.equals(SET)
        ? set(list.getListValue().getValuesList())
        : Items.value(Map.of(name.substring(1), list));
  }

  private static AttributeValue set(List<AttributeValue> members) throws MalformedException {
    try {
      return Items.set(members);
    } catch (IllegalArgumentException e) {
      throw new MalformedException(String.valueOf(e.getMessage()));
    }
  }

  /** The members to add to a set or to delete from one: a set, or the elements of a list. */
  public static AttributeValue members(AttributeValue given) throws MalformedException {
    if (given.hasStringSetValue() || given.hasNumberSetValue() || given.hasBinarySetValue()) {
      return given;
    }
    require(given.hasListValue(), "give a set's members as a list, such as [\"a\"]");
    return set(given.getListValue().getValuesList());
  }

  private static AttributeValue readList(JsonParser json, int depth)
      throws IOException, MalformedException {
    AttributeList.Builder list = AttributeList.newBuilder();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      list.addValues(read(json, depth));
    }
    return AttributeValue.newBuilder().setListValue(list).build();
  }

  private static AttributeMap readObject(JsonParser json, @Nullable String itemName)
      throws IOException, MalformedException {
    require(json.currentToken() == JsonToken.START_OBJECT, "not a JSON object");
    json.nextToken();
    return readFields(json, 0, itemName);
  }

  /** Starts at the first name. An item itself cannot be binary, so its names need no escape. */
  private static AttributeMap readFields(JsonParser json, int depth, @Nullable String itemName)
      throws IOException, MalformedException {
    AttributeMap.Builder map = AttributeMap.newBuilder();
    for (; json.currentToken() == JsonToken.FIELD_NAME; json.nextToken()) {
      String name = text(json.currentName());
      if (depth > 0 && isLikeBinary(name)) {
        require(!name.equals(BINARY), BINARY_SHAPE);
        name = name.substring(1);
      }
      if (map.containsValues(name)) {
        throw new MalformedException(Wording.quoted(name) + " is given twice");
      }
      json.nextToken();
      // A set is one level, although it is written as two.
      boolean mayBeSet = depth > 0 && name.equals(SET) && json.isExpectedStartArrayToken();
      map.putValues(
          name,
          name.equals(itemName)
              ? AttributeValue.newBuilder().setMapValue(readObject(json, null)).build()
              : read(json, mayBeSet ? depth - 1 : depth));
    }
    return map.build();
  }

  private static AttributeValue readBinary(JsonParser json) throws IOException, MalformedException {
    String base64 = json.nextTextValue();
    if (base64 == null || json.nextToken() != JsonToken.END_OBJECT) {
      throw new MalformedException(BINARY_SHAPE);
    }
    return ValueType.BINARY.read(base64);
  }

  /** The depth inside one more list, map or set. */
  private static int deeper(int depth) throws MalformedException {
    require(depth < TableLimits.DEPTH, "lists, maps and sets may nest at most 32 levels deep");
    return depth + 1;
  }

  /** Refuses what UTF-8 cannot hold. */
  public static String text(String text) throws MalformedException {
    require(
        UTF_8.newEncoder().canEncode(text),
        "half a surrogate pair is not text; write other bytes as {\"$base64\": \"...\"}");
    return text;
  }

  private static boolean isLikeBinary(String name) {
    return name.startsWith("$") && LIKE_BINARY.matcher(name).matches();
  }

  private static boolean isLikeSet(AttributeMap map) {
    return map.getValuesCount() == 1
        && map.getValuesMap().entrySet().stream()
            .allMatch(
                only ->
                    only.getValue().hasListValue() && LIKE_SET.matcher(only.getKey()).matches());
  }
}

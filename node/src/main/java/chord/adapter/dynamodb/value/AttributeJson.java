package chord.adapter.dynamodb.value;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Json;
import chord.adapter.dynamodb.api.JsonTypes;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemSize;
import chord.core.table.KeySchema;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes values such as <code>{"N": "1"}</code>. Reading throws an {@link ApiException}
 * at a value that DynamoDB would refuse. The size of an item and its keys are not checked here.
 */
public final class AttributeJson {
  /** The top-level attribute is the first level. */
  public static final int MOST_LEVELS = 32;

  private static final int MOST_NAME_BYTES = 65_535;
  private static final String ONE_TYPE = ", must contain exactly one of the supported datatypes";

  private AttributeJson() {}

  public static Attribute read(JsonNode json) {
    return read(json, 1);
  }

  /** Also reads a key. */
  public static Item readItem(JsonNode json) {
    return new Item(readFields(json, 1));
  }

  public static JsonNode write(Attribute value) {
    return Json.streamed(out -> write(value, out));
  }

  public static JsonNode write(Item item) {
    return Json.streamed(out -> writeFields(item.attributes(), out));
  }

  /** Why no attribute may have this name; null if one may. */
  public static @Nullable String faultOfName(String name) {
    if (name.isEmpty()) {
      return "Empty attribute name";
    }
    return ItemSize.of(name) > MOST_NAME_BYTES
        ? "Attribute name is too large, must be less than " + (MOST_NAME_BYTES + 1) + " bytes"
        : null;
  }

  /** Returns the name, if an attribute may have it. */
  public static String readName(String name) {
    String fault = faultOfName(name);
    if (fault != null) {
      throw ApiException.invalidParameter(fault);
    }
    return name;
  }

  private static Attribute read(JsonNode json, int level) {
    if (level > MOST_LEVELS) {
      throw ApiException.tooDeep();
    }
    Attribute value = null;
    int members = 0;
    for (Map.Entry<String, JsonNode> member :
        (json.isNull() ? json : JsonTypes.object(json)).properties()) {
      if (!member.getValue().isNull()) {
        members++;
        ValueType type = ValueType.named(member.getKey());
        value = type == null ? value : read(type, member.getValue(), level);
      }
    }
    if (value == null) {
      throw ApiException.validation("Supplied AttributeValue is empty" + ONE_TYPE);
    } else if (members > 1) {
      throw ApiException.validation(
          "Supplied AttributeValue has more than one datatypes set" + ONE_TYPE);
    }
    return value;
  }

  private static Attribute read(ValueType type, JsonNode data, int level) {
    return switch (type) {
      case S -> Scalars.read(KeySchema.Type.STRING, data);
      case N -> Scalars.read(KeySchema.Type.NUMBER, data);
      case B -> Scalars.read(KeySchema.Type.BINARY, data);
      case SS -> Scalars.readSet(KeySchema.Type.STRING, data);
      case NS -> Scalars.readSet(KeySchema.Type.NUMBER, data);
      case BS -> Scalars.readSet(KeySchema.Type.BINARY, data);
      case BOOL -> new Attribute.Bool(JsonTypes.bool(data));
      case NULL -> readNull(data);
      case L -> readList(data, level + 1);
      case M -> new Attribute.MapOf(readFields(data, level + 1));
    };
  }

  private static Attribute readNull(JsonNode data) {
    if (!JsonTypes.bool(data)) {
      throw ApiException.invalidParameter("Null attribute value types must have the value of true");
    }
    return new Attribute.Null();
  }

  private static Attribute readList(JsonNode data, int level) {
    List<Attribute> elements = new ArrayList<>(data.size());
    JsonTypes.array(data).forEach(element -> elements.add(read(element, level)));
    return new Attribute.ListOf(elements);
  }

  private static Map<String, Attribute> readFields(JsonNode data, int level) {
    Map<String, Attribute> fields = new LinkedHashMap<>();
    JsonTypes.object(data)
        .forEachEntry((name, value) -> fields.put(readName(name), read(value, level)));
    return fields;
  }

  private static void write(Attribute value, JsonGenerator out) throws IOException {
    out.writeStartObject();
    out.writeFieldName(ValueType.of(value).name());
    if (value instanceof Attribute.MapOf map) {
      writeFields(map.values(), out);
    } else if (value instanceof Attribute.ListOf list) {
      out.writeStartArray();
      for (Attribute element : list.values()) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (value instanceof Attribute.SetOf set) {
      out.writeStartArray();
      for (Attribute member : set.members()) {
        out.writeString(Scalars.spell(member));
      }
      out.writeEndArray();
    } else if (value instanceof Attribute.Bool bool) {
      out.writeBoolean(bool.value());
    } else if (value instanceof Attribute.Null) {
      out.writeBoolean(true);
    } else {
      out.writeString(Scalars.spell(value));
    }
    out.writeEndObject();
  }

  private static void writeFields(Map<String, Attribute> fields, JsonGenerator out)
      throws IOException {
    out.writeStartObject();
    for (Map.Entry<String, Attribute> field : fields.entrySet()) {
      out.writeFieldName(field.getKey());
      write(field.getValue(), out);
    }
    out.writeEndObject();
  }
}

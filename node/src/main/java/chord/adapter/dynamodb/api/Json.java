package chord.adapter.dynamodb.api;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;

/** Makes the JSON of answers. */
public final class Json {
  /** Writes one JSON value. It may be asked more than once. */
  @FunctionalInterface
  public interface Writer {
    void write(JsonGenerator out) throws IOException;
  }

  private Json() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static ArrayNode array() {
    return JsonNodeFactory.instance.arrayNode();
  }

  /**
   * A value that is written only when the answer is sent. Items must be given so, since a tree of
   * small values takes a hundred times the memory that they count for.
   */
  public static JsonNode streamed(Writer writer) {
    return JsonNodeFactory.instance.pojoNode(
        new JsonSerializable.Base() {
          @Override
          public void serialize(JsonGenerator out, SerializerProvider unused) throws IOException {
            writer.write(out);
          }

          @Override
          public void serializeWithType(
              JsonGenerator out, SerializerProvider unused, TypeSerializer untyped)
              throws IOException {
            writer.write(out);
          }
        });
  }
}

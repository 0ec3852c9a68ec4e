package chord.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.ByteString;
import java.util.Base64;
import java.util.List;

/** How the command line spells its values in JSON. */
final class Json {
  private Json() {}

  static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  /** Adds bytes as text if they are UTF-8, and otherwise in base64 as {@code name_base64}. */
  static void putBytes(ObjectNode json, String name, ByteString bytes) {
    if (bytes.isValidUtf8()) {
      json.put(name, bytes.toStringUtf8());
    } else {
      json.put(name + "_base64", Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }
  }

  /** A version is a string, since many readers round numbers past 53 bits. */
  static ObjectNode putVersion(ObjectNode json, long version) {
    return json.put("version", Long.toUnsignedString(version));
  }

  static void putTexts(ObjectNode json, String name, List<String> texts) {
    texts.forEach(json.putArray(name)::add);
  }

  static ByteString line(JsonNode json) {
    return ByteString.copyFromUtf8(json + "\n");
  }
}

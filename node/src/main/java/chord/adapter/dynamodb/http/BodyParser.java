package chord.adapter.dynamodb.http;

import chord.adapter.dynamodb.api.ApiException;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.async.ByteBufferFeeder;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the tree of a request's JSON from its pieces as they arrive, and counts the memory that
 * the tree will take. Jackson's own builder needs the whole text, and can do no such counting.
 */
final class BodyParser {
  /** An item's 32 levels take two each, and the request around it a few more. */
  private static final int MOST_DEPTH = 100;

  /** More than the largest item has, also in base64. */
  private static final int MOST_CHARS = 1 << 20;

  /** About what a name or a value takes beyond its text, with what an operation makes of it. */
  private static final int VALUE_BYTES = 88;

  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  /** Names are the user's, so they must not collect in a table that all parsers share. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(MOST_CHARS)
                  .maxNameLength(MOST_CHARS)
                  .build())
          .build();

  /** One copy of each name that every attribute value repeats. */
  private static final Map<String, String> TYPES =
      Stream.of("S", "N", "B", "BOOL", "NULL", "L", "M", "SS", "NS", "BS")
          .collect(Collectors.toUnmodifiableMap(type -> type, type -> type));

  /** An array or an object that has not ended yet. */
  private static final class Open {
    @Nullable ArrayNode elements;
    Map<String, JsonNode> members = Map.of();
    String name = "";

    /** Most objects are attribute values, which have one member and need no hash table. */
    void add(JsonNode value) {
      if (elements != null) {
        elements.add(value);
      } else if (members.isEmpty()) {
        members = Collections.singletonMap(name, value);
      } else {
        members = members.size() == 1 ? new LinkedHashMap<>(members) : members;
        if (members.put(name, value) != null) {
          throw ApiException.serialization("A JSON object has this member twice: " + name);
        }
      }
    }

    JsonNode close() {
      return elements != null ? elements : new ObjectNode(NODES, members);
    }
  }

  private final JsonParser parser;
  private final Deque<Open> open = new ArrayDeque<>();
  private @Nullable JsonNode root;
  private long overhead;

  BodyParser() {
    try {
      parser = JSON.createNonBlockingByteBufferParser();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The memory that the values so far take beyond their text. */
  long overhead() {
    return overhead;
  }

  /** Parses the next piece, and keeps no reference to its bytes that it will use again. */
  void feed(ByteBuffer piece) {
    try {
      feeder().feedInput(piece);
      takeTokens();
    } catch (IOException e) {
      throw malformed(e);
    }
  }

  JsonNode finish() {
    try (parser) {
      feeder().endOfInput();
      takeTokens();
    } catch (IOException e) {
      throw malformed(e);
    }
    if (root == null) {
      throw ApiException.serialization("The body of the request is empty or cut short");
    }
    return root;
  }

  private ByteBufferFeeder feeder() {
    return (ByteBufferFeeder) parser.getNonBlockingInputFeeder();
  }

  private void takeTokens() throws IOException {
    JsonToken token;
    while ((token = parser.nextToken()) != null && token != JsonToken.NOT_AVAILABLE) {
      if (root != null) {
        throw ApiException.serialization("More follows the JSON of the request");
      }
      switch (token) {
        case START_OBJECT, START_ARRAY -> begin(token);
        case END_OBJECT, END_ARRAY -> add(open.pop().close(), VALUE_BYTES);
        case FIELD_NAME -> name(parser.currentName());
        case VALUE_STRING -> add(NODES.textNode(parser.getText()), VALUE_BYTES);
        case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> add(number(), VALUE_BYTES);
        case VALUE_NULL -> add(NODES.nullNode(), 0);
        default -> add(NODES.booleanNode(parser.getBooleanValue()), 0);
      }
    }
  }

  private void begin(JsonToken token) {
    if (open.size() == MOST_DEPTH) {
      throw ApiException.tooDeep();
    }
    open.push(new Open());
    if (token == JsonToken.START_ARRAY) {
      open.element().elements = NODES.arrayNode();
    }
  }

  private void name(String name) {
    Open object = open.element();
    String type = object.members.isEmpty() ? TYPES.get(name) : null;
    object.name = type != null ? type : name;
    overhead += type != null ? 0 : VALUE_BYTES;
  }

  private JsonNode number() throws IOException {
    return switch (parser.getNumberType()) {
      case INT, LONG -> NODES.numberNode(parser.getLongValue());
      default -> NODES.numberNode(parser.getDoubleValue());
    };
  }

  private void add(JsonNode value, int bytes) {
    overhead += bytes;
    if (open.isEmpty()) {
      root = value;
    } else {
      open.element().add(value);
    }
  }

  private static ApiException malformed(IOException fault) {
    if (fault instanceof StreamConstraintsException) {
      return ApiException.validation("Item size has exceeded the maximum allowed size");
    }
    String reason =
        fault instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : fault.getMessage();
    return ApiException.serialization("The body of the request is not JSON: " + reason);
  }
}

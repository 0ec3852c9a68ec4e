package chord.sim.history;

import chord.sim.history.Operation.Kind;
import chord.sim.history.Operation.Result;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A history as JSON Lines, one operation a line, in any order. */
public final class HistoryFile {
  private static final String BYTE_ORDER_MARK = "\uFEFF";
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  private HistoryFile() {}

  /** A mistake in the file is an exception whose message names its line. */
  public static List<Operation> read(Path file) throws IOException {
    List<Operation> history = new ArrayList<>();
    int number = 0;
    try (BufferedReader in = Files.newBufferedReader(file)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        number++;
        String text = line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line;
        if (!text.isBlank()) {
          history.add(parse(JSON.readTree(text)));
        }
      }
    } catch (CharacterCodingException e) {
      throw new IOException("it is not UTF-8 text; save it as UTF-8", e);
    } catch (JsonProcessingException e) {
      throw new IOException("line " + number + ": expected one JSON object, each field once", e);
    } catch (IllegalArgumentException e) {
      throw new IOException("line " + number + ": " + e.getMessage(), e);
    }
    return history;
  }

  public static void write(List<Operation> history, Path file) throws IOException {
    Files.write(file, history.stream().map(operation -> toJson(operation).toString()).toList());
  }

  public static ObjectNode toJson(Operation operation) {
    ObjectNode json = JSON.createObjectNode();
    json.put("key", operation.key()).put("op", Operation.word(operation.kind()));
    json.put("start", operation.start());
    if (operation.result() != Result.UNKNOWN) {
      json.put("end", operation.end());
    }
    json.put("result", Operation.word(operation.result()));
    if (operation.kind() == Kind.CAS) {
      json.put("expect", operation.expect());
    }
    if (hasValue(operation.kind(), operation.result())) {
      json.put("value", operation.value());
    }
    return json;
  }

  private static Operation parse(JsonNode json) {
    if (!json.isObject()) {
      throw new IllegalArgumentException("expected one JSON object");
    }
    String key = text(json, "key");
    if (key == null) {
      throw new IllegalArgumentException("\"key\" must be a string");
    }
    Kind kind = choice(json, "op", Kind.values());
    Result result = choice(json, "result", Result.values());
    return new Operation(
        key,
        kind,
        time(json, "start"),
        result == Result.UNKNOWN ? Operation.NEVER : time(json, "end"),
        result,
        kind == Kind.CAS ? text(json, "expect") : null,
        hasValue(kind, result) ? text(json, "value") : null);
  }

  private static boolean hasValue(Kind kind, Result result) {
    return kind == Kind.GET ? result == Result.OK : kind != Kind.DELETE;
  }

  private static JsonNode field(JsonNode json, String name) {
    if (!json.has(name)) {
      throw new IllegalArgumentException("\"" + name + "\" is missing");
    }
    return json.get(name);
  }

  private static @Nullable String text(JsonNode json, String name) {
    JsonNode field = field(json, name);
    if (isWhole(field)) {
      return Long.toString(field.longValue());
    }
    if (!field.isNull() && !field.isTextual()) {
      throw mistake(name, "a string or a whole number of 64 bits", field);
    }
    return field.textValue();
  }

  private static long time(JsonNode json, String name) {
    JsonNode field = field(json, name);
    if (!isWhole(field)) {
      throw mistake(name, "a whole number of 64 bits", field);
    }
    return field.longValue();
  }

  private static <E extends Enum<E>> E choice(JsonNode json, String name, E[] choices) {
    String given = field(json, name).asText();
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(given)) {
        return choice;
      }
    }
    List<String> words = Arrays.stream(choices).map(Operation::word).toList();
    throw mistake(name, "one of " + String.join(", ", words), json.get(name));
  }

  private static boolean isWhole(JsonNode field) {
    return field.canConvertToLong() && field.canConvertToExactIntegral();
  }

  private static IllegalArgumentException mistake(String name, String wanted, JsonNode given) {
    return new IllegalArgumentException(
        "\"%s\" must be %s, not %.40s".formatted(name, wanted, given));
  }
}

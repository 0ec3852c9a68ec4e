package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Attribute;
import chord.core.table.ItemPath;
import chord.core.table.ItemSize;
import chord.core.table.Operand;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code #names} and {@code :values} that all the expressions of one request share. */
final class Placeholders {
  static final String NAMES = "ExpressionAttributeNames";
  static final String VALUES = "ExpressionAttributeValues";

  private static final Pattern NAME = Pattern.compile("#\\w+");
  private static final Pattern VALUE = Pattern.compile(":\\w+");
  private static final int MOST_KEY_BYTES = 255;

  /** For all that is defined. Also for all that is put in, as one value may be used many times. */
  private static final int MOST_BYTES = 2 << 20;

  private record Definition<T>(T meaning, int bytes) {}

  private final Map<String, Definition<String>> names = new LinkedHashMap<>();
  private final Map<String, Definition<Attribute>> values = new LinkedHashMap<>();
  private final Set<String> used = new HashSet<>();
  private long definedBytes;
  private long usedBytes;

  Placeholders(@Nullable Map<String, String> names, @Nullable JsonNode values) {
    if (names != null) {
      checkKeys(NAMES, NAME, List.copyOf(names.keySet()));
      names.forEach(this::defineName);
    }
    if (values != null) {
      checkKeys(VALUES, VALUE, values.propertyStream().map(Map.Entry::getKey).toList());
      values.forEachEntry(this::defineValue);
    }
  }

  /** What a path or a value stands for. */
  Operand operand(Syntax leaf) {
    return leaf instanceof Syntax.Value value
        ? use(
            values,
            value.placeholder(),
            "An expression attribute value used in expression is not defined; attribute value: ")
        : path((Syntax.Path) leaf);
  }

  ItemPath path(Syntax.Path path) {
    List<String> parts = path.parts();
    String attribute = name(parts.get(0));
    List<ItemPath.Step> steps = new ArrayList<>();
    for (String part : parts.subList(1, parts.size())) {
      steps.add(Tokens.isIndex(part) ? element(part) : new ItemPath.Name(name(part)));
    }
    if (parts.size() > AttributeJson.MOST_LEVELS) {
      throw new InvalidExpression(
          "The document path has too many nesting levels; nesting levels: " + parts.size());
    }
    return new ItemPath(attribute, steps);
  }

  /** For the end, when every expression has been read. */
  void refuseUnused() {
    refuseUnused(NAMES, names.keySet());
    refuseUnused(VALUES, values.keySet());
  }

  private void refuseUnused(String parameter, Set<String> defined) {
    if (!used.containsAll(defined)) {
      List<String> unused = defined.stream().filter(key -> !used.contains(key)).toList();
      throw ApiException.validation(
          "Value provided in %s unused in expressions: keys: {%s}"
              .formatted(parameter, String.join(", ", unused)));
    }
  }

  private String name(String part) {
    return Tokens.isWord(part)
        ? part
        : use(
            names,
            part,
            "An expression attribute name used in the document path is not defined; attribute name: ");
  }

  private static ItemPath.Element element(String digits) {
    try {
      return new ItemPath.Element(Integer.parseInt(digits));
    } catch (NumberFormatException tooLarge) {
      throw new InvalidExpression(
          "List index is not within the allowable range; index: [" + digits + "]");
    }
  }

  private <T> T use(Map<String, Definition<T>> definitions, String key, String ifUndefined) {
    Definition<T> definition = definitions.get(key);
    if (definition == null) {
      throw new InvalidExpression(ifUndefined + key);
    }
    usedBytes += definition.bytes();
    if (usedBytes > MOST_BYTES) {
      throw new InvalidExpression(InvalidExpression.TOO_LARGE);
    }
    used.add(key);
    return definition.meaning();
  }

  private static void checkKeys(String parameter, Pattern form, List<String> keys) {
    if (keys.isEmpty()) {
      throw ApiException.validation(parameter + " must not be empty");
    }
    for (String key : keys) {
      if (!form.matcher(key).matches()) {
        throw ApiException.validation(
            parameter + " contains invalid key: Syntax error; key: \"" + key + "\"");
      } else if (key.length() > MOST_KEY_BYTES) {
        throw ApiException.validation(
            "%s contains invalid key: The expression attribute map contains a key that is too long; size of key: %s"
                .formatted(parameter, key.length()));
      }
    }
  }

  private void defineName(String key, String name) {
    String fault = AttributeJson.faultOfName(name);
    if (fault != null) {
      throw invalidValue(NAMES, fault, key);
    }
    names.put(key, define(key, name, ItemSize.of(name)));
  }

  private void defineValue(String key, JsonNode json) {
    Attribute value;
    try {
      value = AttributeJson.read(json);
    } catch (ApiException e) {
      throw e.type().equals("ValidationException") ? invalidValue(VALUES, e.getMessage(), key) : e;
    }
    values.put(key, define(key, value, ItemSize.of(value)));
  }

  private <T> Definition<T> define(String key, T meaning, int bytes) {
    definedBytes += key.length() + bytes;
    if (definedBytes > MOST_BYTES) {
      throw ApiException.validation(
          "Combined size of " + NAMES + " and " + VALUES + " exceeds max size");
    }
    return new Definition<>(meaning, bytes);
  }

  private static ApiException invalidValue(String parameter, @Nullable String fault, String key) {
    return ApiException.validation(
        parameter + " contains invalid value: " + fault + " for key " + key);
  }
}

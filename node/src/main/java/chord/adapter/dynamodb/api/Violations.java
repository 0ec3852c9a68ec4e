package chord.adapter.dynamodb.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The constraints of the API's model that one request has broken. */
final class Violations {
  private static final int MOST = 10;
  private static final int MOST_QUOTED_CHARS = 2048;

  private final List<String> found = new ArrayList<>();

  void add(@Nullable JsonNode value, @Nullable String structure, String path, String constraint) {
    if (found.size() < MOST) {
      String quoted =
          value == null ? "null" : "'" + show(value, structure, MOST_QUOTED_CHARS) + "'";
      found.add(
          "Value %s at '%s' failed to satisfy constraint: %s".formatted(quoted, path, constraint));
    }
  }

  void throwIfAny() {
    if (!found.isEmpty()) {
      throw ApiException.validation(
          "%s validation error%s detected: %s"
              .formatted(found.size(), found.size() == 1 ? "" : "s", String.join("; ", found)));
    }
  }

  /** A member's name as messages give it. */
  static String uncapitalised(String name) {
    return name.isEmpty() ? name : Character.toLowerCase(name.charAt(0)) + name.substring(1);
  }

  /** As Java prints a list or a map, cut short after about this many characters. */
  private static String show(JsonNode value, @Nullable String structure, int room) {
    if (room <= 0) {
      return "...";
    } else if (!value.isContainerNode()) {
      String text = value.asText();
      return text.length() <= room ? text : text.substring(0, room) + "...";
    }
    StringJoiner parts =
        value.isArray()
            ? new StringJoiner(", ", "[", "]")
            : new StringJoiner(
                ", ", structure == null ? "{" : structure + "(", structure == null ? "}" : ")");
    var names = value.fieldNames();
    for (JsonNode part : value) {
      int left = room - parts.length();
      String name = names.hasNext() ? names.next() + "=" : "";
      parts.add((structure == null ? name : uncapitalised(name)) + show(part, structure, left));
      if (left <= 0) {
        break;
      }
    }
    return parts.toString();
  }
}

package chord.adapter.dynamodb.expression;

import chord.core.table.ItemPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The rule that the paths of an update or a projection name separate places. */
final class DocumentPaths {
  private DocumentPaths() {}

  /**
   * Two paths overlap if one is or lies inside the other. They conflict if one takes a value for a
   * list and the other for a map, which is reported only if no paths overlap.
   */
  static void checkSeparate(List<ItemPath> paths) {
    Map<ItemPath, ItemPath> firstThrough = new HashMap<>();
    InvalidExpression conflict = null;
    for (ItemPath path : paths) {
      for (int depth = 0; depth <= path.steps().size(); depth++) {
        ItemPath earlier = firstThrough.putIfAbsent(path.prefix(depth), path);
        if (earlier == null) {
          continue;
        }
        if (depth == earlier.steps().size() || depth == path.steps().size()) {
          throw fault("overlap", earlier, path);
        } else if (conflict == null && isElement(earlier, depth) != isElement(path, depth)) {
          conflict = fault("conflict", earlier, path);
        }
      }
    }
    if (conflict != null) {
      throw conflict;
    }
  }

  /** As DynamoDB's messages write it: {@code [a, b, [2]]}. */
  static String show(ItemPath path) {
    StringJoiner parts = new StringJoiner(", ", "[", "]").add(path.attribute());
    for (ItemPath.Step step : path.steps()) {
      parts.add(
          step instanceof ItemPath.Name name
              ? name.name()
              : "[" + ((ItemPath.Element) step).index() + "]");
    }
    return parts.toString();
  }

  private static boolean isElement(ItemPath path, int step) {
    return path.steps().get(step) instanceof ItemPath.Element;
  }

  private static InvalidExpression fault(String verb, ItemPath one, ItemPath two) {
    return new InvalidExpression(
        "Two document paths %s with each other; must remove or rewrite one of these paths; path one: %s, path two: %s"
            .formatted(verb, show(one), show(two)));
  }
}

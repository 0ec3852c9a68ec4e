package chord.core.table.engine;

import chord.core.id.Bytes;
import chord.core.replication.Stamp;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Binary;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.Text;
import chord.core.table.Clause;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.KeySchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What filters and conditions mean. */
final class Clauses {
  private Clauses() {}

  /** Why the operand does not suit the operator; null if it does. */
  static @Nullable String fault(Clause clause) {
    Attribute operand = clause.operand();
    return switch (clause.operator()) {
      case EXISTS, NOT_EXISTS -> operand == null ? null : "takes no value";
      case EQUAL, NOT_EQUAL, CONTAINS -> operand != null ? null : "needs a value";
      case PREFIX ->
          operand instanceof Text || operand instanceof Binary ? null : "needs a string or binary";
      case LESS, AT_MOST, GREATER, AT_LEAST ->
          operand != null && KeySchema.Type.of(operand) != null
              ? null
              : "needs a string, a number or binary";
    };
  }

  static boolean allHold(List<Clause> clauses, @Nullable Item item) {
    return clauses.stream()
        .allMatch(clause -> holds(clause, item == null ? null : item.get(clause.attribute())));
  }

  /** The item and its version are both null if there is none. */
  static boolean isMet(Expectation expected, @Nullable Item item, @Nullable Stamp version) {
    return expected.presence()
            != (item == null ? Expectation.Presence.PRESENT : Expectation.Presence.ABSENT)
        && (expected.version() == null || expected.version().equals(version))
        && allHold(expected.clauses(), item);
  }

  private static boolean holds(Clause clause, @Nullable Attribute value) {
    Attribute operand = clause.operand();
    if (value == null || operand == null) {
      return switch (clause.operator()) {
        case EXISTS -> value != null;
        case NOT_EXISTS, NOT_EQUAL -> value == null;
        default -> false;
      };
    }
    KeySchema.Type type = KeySchema.Type.of(value);
    boolean ordered = type != null && type == KeySchema.Type.of(operand);
    boolean bytewise = ordered && type != KeySchema.Type.NUMBER;
    return switch (clause.operator()) {
      case EQUAL -> value.equals(operand);
      case NOT_EQUAL -> !value.equals(operand);
      case LESS -> ordered && compare(value, operand) < 0;
      case AT_MOST -> ordered && compare(value, operand) <= 0;
      case GREATER -> ordered && compare(value, operand) > 0;
      case AT_LEAST -> ordered && compare(value, operand) >= 0;
      case PREFIX -> bytewise && bytes(value).startsWith(bytes(operand));
      case CONTAINS ->
          value instanceof ListOf list
              ? list.values().stream().anyMatch(element -> element.equals(operand))
              : bytewise && contains(bytes(value).unwrap(), bytes(operand).unwrap());
      case EXISTS, NOT_EXISTS -> false;
    };
  }

  private static int compare(Attribute left, Attribute right) {
    return left instanceof Decimal number
        ? number.value().compareTo(((Decimal) right).value())
        : bytes(left).compareTo(bytes(right));
  }

  private static Bytes bytes(Attribute value) {
    return value instanceof Text text ? Bytes.utf8(text.value()) : ((Binary) value).value();
  }

  /** Knuth-Morris-Pratt. The library's search is quadratic at worst, and this runs on the loop. */
  private static boolean contains(byte[] whole, byte[] part) {
    if (part.length > whole.length) {
      return false;
    }
    int[] borders = new int[part.length];
    for (int i = 1; i < part.length; i++) {
      borders[i] = extend(part, borders, borders[i - 1], part[i]);
    }
    int matched = 0;
    for (int i = 0; i < whole.length && matched < part.length; i++) {
      matched = extend(part, borders, matched, whole[i]);
    }
    return matched == part.length;
  }

  private static int extend(byte[] part, int[] borders, int matched, byte next) {
    int length = matched;
    while (length > 0 && part[length] != next) {
      length = borders[length - 1];
    }
    return part[length] == next ? length + 1 : 0;
  }
}

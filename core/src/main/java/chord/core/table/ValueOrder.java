package chord.core.table;

import chord.core.table.Attribute.Binary;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.Text;

/** Orders numbers as numbers, strings by their UTF-8 bytes, and binary as unsigned bytes. */
public final class ValueOrder {
  private ValueOrder() {}

  /** Whether both are strings, both numbers or both binary. */
  public static boolean areComparable(Attribute left, Attribute right) {
    KeySchema.Type type = KeySchema.Type.of(left);
    return type != null && type == KeySchema.Type.of(right);
  }

  /** Needs two values that {@link #areComparable}. */
  public static int compare(Attribute left, Attribute right) {
    if (left instanceof Decimal number) {
      return number.value().compareTo(((Decimal) right).value());
    } else if (left instanceof Binary binary) {
      return binary.value().compareTo(((Binary) right).value());
    }
    return compare(((Text) left).value(), ((Text) right).value());
  }

  /** UTF-8 sorts as code points do. UTF-16 differs in where it puts the surrogates. */
  private static int compare(String left, String right) {
    int shared = Math.min(left.length(), right.length());
    for (int i = 0; i < shared; i++) {
      if (left.charAt(i) != right.charAt(i)) {
        return rank(left.charAt(i)) - rank(right.charAt(i));
      }
    }
    return left.length() - right.length();
  }

  private static int rank(char unit) {
    return Character.isSurrogate(unit) ? unit + Character.MIN_SUPPLEMENTARY_CODE_POINT : unit;
  }
}

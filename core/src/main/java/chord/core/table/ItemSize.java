package chord.core.table;

import java.util.Map;

/**
 * The size of an item as users reckon it, whatever its stored form takes.
 *
 * <pre>
 * item            its names in UTF-8, and its values
 * string, binary  its bytes
 * number          1, and 1 for each two significant digits
 * boolean, null   1
 * set             its members, and at least 1
 * list, map       3, and its names and values with 1 more for each
 * </pre>
 */
public final class ItemSize {
  private static final int CONTAINER = 3;

  private ItemSize() {}

  public static int of(Item item) {
    return fields(item.attributes());
  }

  public static int of(Attribute value) {
    if (value instanceof Attribute.Text text) {
      return of(text.value());
    } else if (value instanceof Attribute.Decimal number) {
      return number.value().signum() == 0 ? 1 : 1 + (number.value().precision() + 1) / 2;
    } else if (value instanceof Attribute.Binary binary) {
      return binary.value().size();
    } else if (value instanceof Attribute.SetOf set) {
      return Math.max(1, sum(set.members()));
    } else if (value instanceof Attribute.ListOf list) {
      return CONTAINER + list.values().size() + sum(list.values());
    } else if (value instanceof Attribute.MapOf map) {
      return CONTAINER + map.values().size() + fields(map.values());
    }
    return 1;
  }

  /** Its length in UTF-8. */
  public static int of(String text) {
    int bytes = text.length();
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (next >= 0x80) {
        bytes += next < 0x800 || Character.isSurrogate(next) ? 1 : 2;
      }
    }
    return bytes;
  }

  private static int sum(Iterable<Attribute> values) {
    int bytes = 0;
    for (Attribute value : values) {
      bytes += of(value);
    }
    return bytes;
  }

  private static int fields(Map<String, Attribute> fields) {
    int bytes = 0;
    for (Map.Entry<String, Attribute> field : fields.entrySet()) {
      bytes += of(field.getKey()) + of(field.getValue());
    }
    return bytes;
  }
}

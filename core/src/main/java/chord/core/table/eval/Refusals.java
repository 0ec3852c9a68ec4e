package chord.core.table.eval;

import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.ItemSize;
import chord.core.table.KeySchema;
import chord.core.table.KeySchema.Part;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.format.Keyspace;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The refusals that several requests share. A method that tests gives null if all is well. */
public final class Refusals {
  private Refusals() {}

  public static Refused unknownTable(String table) {
    return new Refused(Reason.UNKNOWN_TABLE, "there is no table " + quote(table));
  }

  public static Refused unknownIndex(String table, String index) {
    return new Refused(
        Reason.UNKNOWN_INDEX, "table " + quote(table) + " has no index " + quote(index));
  }

  static @Nullable Refused ofNumber(Attribute.Decimal number) {
    if (number.isWithinLimits()) {
      return null;
    }
    long exponent = number.exponent();
    Reason outOfRange = exponent > 0 ? Reason.NUMBER_OVERFLOW : Reason.NUMBER_UNDERFLOW;
    return new Refused(
        exponent < TableLimits.MIN_EXPONENT || exponent > TableLimits.MAX_EXPONENT
            ? outOfRange
            : Reason.TOO_MANY_DIGITS,
        "a number has at most 38 significant digits, and a size from 1e-130 to below 1e126");
  }

  /** Half a surrogate pair has no UTF-8, and would be stored as a question mark. */
  static @Nullable Refused ofText(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))
          && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
        return new Refused(Reason.INVALID, "a string is not valid Unicode");
      }
    }
    return null;
  }

  /** Tests a value for one of the keyspace's key attributes. */
  public static @Nullable Refused ofKeyValue(
      Keyspace keyspace, Part part, @Nullable Attribute value) {
    if (value == null) {
      return new Refused(Reason.MISSING_KEY, describe(keyspace, part) + " is missing");
    }
    if (KeySchema.Type.of(value) != part.type()) {
      String type = part.type().name().toLowerCase(Locale.ROOT);
      String fault = " must be of type " + type + ", not " + value.typeName();
      return new Refused(Reason.WRONG_KEY_TYPE, describe(keyspace, part) + fault);
    } else if (ItemSize.of(value) > keyspace.key().mostBytes(part)
        && part.type() != KeySchema.Type.NUMBER) {
      String fault = " is longer than " + keyspace.key().mostBytes(part) + " bytes";
      return new Refused(Reason.KEY_TOO_LONG, describe(keyspace, part) + fault);
    } else if (value instanceof Attribute.Decimal number) {
      return ofNumber(number);
    }
    return value instanceof Attribute.Text text ? ofText(text.value()) : null;
  }

  /**
   * Tests the values that an item has for an index's key. A missing or null one only leaves the
   * item out of the index, and one that the {@code old} item already had may stay.
   */
  public static @Nullable Refused ofIndexKey(Keyspace index, Item item, @Nullable Item old) {
    for (Part part : index.key().parts()) {
      Attribute value = item.get(part.attribute());
      if (value != null && !(value instanceof Attribute.Null)) {
        Refused refusal = ofKeyValue(index, part, value);
        if (refusal != null && (old == null || !value.equals(old.get(part.attribute())))) {
          return refusal;
        }
      }
    }
    return null;
  }

  public static @Nullable Refused ofKey(Keyspace items, ItemKey key) {
    Refused refusal = ofKeyValue(items, items.key().partition(), key.partition());
    Part sort = items.key().sort();
    if (refusal != null || (sort == null && key.sort() == null)) {
      return refusal;
    }
    return sort == null ? noSortKey(items) : ofKeyValue(items, sort, key.sort());
  }

  public static Refused noSortKey(Keyspace keyspace) {
    String owner = keyspace.isIndex() ? "index " + quote(keyspace.index()) : "the table";
    return new Refused(Reason.INVALID, owner + " has no sort key");
  }

  /** A name for a message: on one line, and not too long. */
  public static String quote(String name) {
    StringBuilder quoted = new StringBuilder("\"");
    name.codePoints()
        .limit(TableLimits.NAME_BYTES)
        .forEach(c -> quoted.appendCodePoint(Character.isISOControl(c) ? '?' : c));
    return quoted.append('"').toString();
  }

  private static String describe(Keyspace keyspace, Part part) {
    return (part.equals(keyspace.key().partition()) ? "the partition key " : "the sort key ")
        + quote(part.attribute())
        + (keyspace.isIndex() ? " of index " + quote(keyspace.index()) : "");
  }
}

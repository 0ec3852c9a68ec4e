package chord.core.table;

import chord.core.id.Bytes;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The value of one of an item's attributes. */
public sealed interface Attribute extends Operand {
  /** The types of values. */
  enum Type {
    STRING,
    NUMBER,
    BINARY,
    BOOLEAN,
    NULL,
    LIST,
    MAP,
    STRING_SET,
    NUMBER_SET,
    BINARY_SET
  }

  default Type type() {
    if (this instanceof Text) {
      return Type.STRING;
    } else if (this instanceof Decimal) {
      return Type.NUMBER;
    } else if (this instanceof Binary) {
      return Type.BINARY;
    } else if (this instanceof Bool) {
      return Type.BOOLEAN;
    } else if (this instanceof ListOf) {
      return Type.LIST;
    } else if (this instanceof SetOf set) {
      return switch (set.memberType()) {
        case STRING -> Type.STRING_SET;
        case NUMBER -> Type.NUMBER_SET;
        case BINARY -> Type.BINARY_SET;
      };
    }
    return this instanceof MapOf ? Type.MAP : Type.NULL;
  }

  /** What users call its type. */
  default String typeName() {
    return type().name().toLowerCase(Locale.ROOT);
  }

  /** A string. Strings sort by their UTF-8 bytes. */
  record Text(String value) implements Attribute {}

  /** An exact number. One within the limits loses its trailing zeros, so 1.50 equals 1.5. */
  record Decimal(BigDecimal value) implements Attribute {
    /** Longer numerals cannot be within the limits unless padded, and are slow to convert. */
    private static final int LONGEST_NUMERAL = 256;

    public Decimal {
      if (value.signum() == 0 || (value.precision() <= LONGEST_NUMERAL && isInRange(value))) {
        value = value.stripTrailingZeros();
      }
    }

    public static Decimal of(long value) {
      return new Decimal(BigDecimal.valueOf(value));
    }

    /** Reads a numeral such as -1.5 or 2e10. Null if it is none, or has over 256 characters. */
    public static @Nullable Decimal parse(String numeral) {
      try {
        return numeral.length() > LONGEST_NUMERAL ? null : new Decimal(new BigDecimal(numeral));
      } catch (NumberFormatException notANumber) {
        return null;
      }
    }

    /** Whether a table can hold it. */
    public boolean isWithinLimits() {
      return value.precision() <= TableLimits.DIGITS && isInRange(value);
    }

    /** The power of ten of its first digit. */
    public long exponent() {
      return exponent(value);
    }

    private static long exponent(BigDecimal value) {
      return (long) value.precision() - value.scale() - 1;
    }

    private static boolean isInRange(BigDecimal value) {
      long exponent = exponent(value);
      return exponent >= TableLimits.MIN_EXPONENT && exponent <= TableLimits.MAX_EXPONENT;
    }
  }

  /** Bytes, which sort as unsigned numbers. */
  record Binary(Bytes value) implements Attribute {}

  /** True or false. */
  record Bool(boolean value) implements Attribute {}

  /** JSON's null. The attribute exists, but no index holds the item by it. */
  record Null() implements Attribute {}

  /** A list of values of any types. */
  record ListOf(List<Attribute> values) implements Attribute {
    public ListOf {
      values = List.copyOf(values);
    }
  }

  /** Named values. They keep their order, but it does not count towards equality. */
  record MapOf(Map<String, Attribute> values) implements Attribute {
    public MapOf {
      values = Collections.unmodifiableMap(new LinkedHashMap<>(values));
    }
  }

  /**
   * Strings, numbers or binaries, each once. A table holds no empty set.
   *
   * @param members all of that type; they are put in their {@link ValueOrder}, and repeats dropped
   */
  record SetOf(KeySchema.Type memberType, List<Attribute> members) implements Attribute {
    public SetOf {
      List<Attribute> sorted = new ArrayList<>(members);
      if (!sorted.stream().allMatch(member -> KeySchema.Type.of(member) == memberType)) {
        throw new IllegalArgumentException("a member of a set has another type");
      }
      sorted.sort(ValueOrder::compare);
      members =
          IntStream.range(0, sorted.size())
              .filter(i -> i == 0 || ValueOrder.compare(sorted.get(i - 1), sorted.get(i)) != 0)
              .mapToObj(sorted::get)
              .toList();
    }

    public boolean contains(Attribute value) {
      return KeySchema.Type.of(value) == memberType
          && Collections.binarySearch(members, value, ValueOrder::compare) >= 0;
    }

    /** Whether their members have the same type. */
    public boolean isLike(SetOf other) {
      return memberType == other.memberType;
    }

    public SetOf union(SetOf like) {
      return new SetOf(memberType, Stream.concat(members.stream(), like.members.stream()).toList());
    }

    public SetOf without(SetOf other) {
      return new SetOf(memberType, members.stream().filter(each -> !other.contains(each)).toList());
    }
  }
}

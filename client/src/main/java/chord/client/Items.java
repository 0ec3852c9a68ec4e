package chord.client;

import chord.proto.v1.AttributeList;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributePath;
import chord.proto.v1.AttributeTest;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.StoredItem;
import com.google.protobuf.ByteString;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Converts between plain Java values and those of a table's items.
 *
 * <table>
 *   <caption>Types</caption>
 *   <tr><th>In a table<th>From Java<th>To Java
 *   <tr><td>string<td>{@code String}<td>{@code String}
 *   <tr><td>number<td>any finite {@code Number}<td>{@code BigDecimal}
 *   <tr><td>binary<td>{@code ByteString}, {@code byte[]}<td>{@code ByteString}
 *   <tr><td>boolean, null, list, map<td colspan=2>{@code Boolean}, null, {@code List}, {@code Map}
 *   <tr><td>set<td>a {@code Set} of strings, of numbers or of binaries<td>the same, sorted
 * </table>
 */
public final class Items {
  private static final String SET_RULE =
      "a set has one member or more: all strings, all numbers or all binary";

  private Items() {}

  /**
   * An item's attributes.
   *
   * @throws IllegalArgumentException for a value of another type, or a name that is no string
   */
  public static Map<String, AttributeValue> of(Map<?, ?> plain) {
    Map<String, AttributeValue> attributes = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : plain.entrySet()) {
      if (!(entry.getKey() instanceof String name)) {
        throw new IllegalArgumentException("a name must be a string: " + entry.getKey());
      }
      attributes.put(name, value(entry.getValue()));
    }
    return attributes;
  }

  /** One value. An {@code AttributeValue} stands for itself. */
  public static AttributeValue value(@Nullable Object plain) {
    AttributeValue.Builder value = AttributeValue.newBuilder();
    if (plain == null) {
      value.setNullValue(true);
    } else if (plain instanceof AttributeValue ready) {
      return ready;
    } else if (plain instanceof String text) {
      value.setStringValue(text);
    } else if (plain instanceof Number number) {
      value.setNumberValue(number.toString());
    } else if (plain instanceof ByteString bytes) {
      value.setBinaryValue(bytes);
    } else if (plain instanceof byte[] bytes) {
      value.setBinaryValue(ByteString.copyFrom(bytes));
    } else if (plain instanceof Boolean truth) {
      value.setBoolValue(truth);
    } else if (plain instanceof List<?> list) {
      value.setListValue(
          AttributeList.newBuilder().addAllValues(list.stream().map(Items::value).toList()));
    } else if (plain instanceof Set<?> set) {
      return set(set);
    } else if (plain instanceof Map<?, ?> map) {
      value.setMapValue(AttributeMap.newBuilder().putAllValues(of(map)));
    } else {
      throw new IllegalArgumentException("a table cannot hold a " + plain.getClass().getName());
    }
    return value.build();
  }

  /**
   * A set of these members.
   *
   * @throws IllegalArgumentException unless there is one at least, and all are strings, all numbers
   *     or all binary
   */
  public static AttributeValue set(Collection<?> members) {
    List<AttributeValue> values = members.stream().map(Items::value).toList();
    if (values.stream().map(AttributeValue::getKindCase).distinct().count() != 1) {
      throw new IllegalArgumentException(SET_RULE);
    }
    AttributeValue.Builder set = AttributeValue.newBuilder();
    for (AttributeValue member : values) {
      switch (member.getKindCase()) {
        case STRING_VALUE -> set.getStringSetValueBuilder().addMembers(member.getStringValue());
        case NUMBER_VALUE -> set.getNumberSetValueBuilder().addMembers(member.getNumberValue());
        case BINARY_VALUE -> set.getBinarySetValueBuilder().addMembers(member.getBinaryValue());
        default -> throw new IllegalArgumentException(SET_RULE);
      }
    }
    return set.build();
  }

  /** The key of an item in a table that has no sort key. */
  public static PrimaryKey key(Object partition) {
    return PrimaryKey.newBuilder().setPartition(value(partition)).build();
  }

  /** The key of an item in a table that has a sort key. */
  public static PrimaryKey key(Object partition, Object sort) {
    return key(partition).toBuilder().setSort(value(sort)).build();
  }

  /**
   * A place in an item, for a test or a change: {@code path("address", "lines", 0)} is {@code
   * address.lines[0]}. Names are taken literally, dots and brackets too.
   *
   * @param steps each a {@code String}, the name in a map, or an {@code Integer}, the index in a
   *     list
   * @throws IllegalArgumentException for a step of another type
   */
  public static AttributePath path(String attribute, Object... steps) {
    AttributePath.Builder path = AttributePath.newBuilder();
    path.addStepsBuilder().setName(attribute);
    for (Object step : steps) {
      if (step instanceof String name) {
        path.addStepsBuilder().setName(name);
      } else if (step instanceof Integer index) {
        path.addStepsBuilder().setIndex(index);
      } else {
        throw new IllegalArgumentException("a step must be a String or an Integer: " + step);
      }
    }
    return path.build();
  }

  /** Makes tests and changes of the value at a {@link #path}. */
  public static ItemAttribute attribute(String name, Object... steps) {
    return new ItemAttribute(path(name, steps), false);
  }

  /** Holds if all of these do. */
  public static AttributeTest allOf(AttributeTest... tests) {
    return AttributeTest.newBuilder().setAllOf(tests(tests)).build();
  }

  /** Holds if at least one of these does. */
  public static AttributeTest anyOf(AttributeTest... tests) {
    return AttributeTest.newBuilder().setAnyOf(tests(tests)).build();
  }

  /** Holds if this does not. */
  public static AttributeTest not(AttributeTest test) {
    return AttributeTest.newBuilder().setNegation(test).build();
  }

  /** An old item's attributes as plain values, in their order. */
  public static Map<String, @Nullable Object> toJava(AttributeMap item) {
    return toJava(item.getValuesMap());
  }

  /** An item's attributes as plain values, in their order. */
  public static Map<String, @Nullable Object> toJava(StoredItem item) {
    return toJava(item.getAttributesMap());
  }

  /** One value as a plain one. */
  public static @Nullable Object toJava(AttributeValue value) {
    return switch (value.getKindCase()) {
      case STRING_VALUE -> value.getStringValue();
      case NUMBER_VALUE -> new BigDecimal(value.getNumberValue());
      case BINARY_VALUE -> value.getBinaryValue();
      case BOOL_VALUE -> value.getBoolValue();
      case LIST_VALUE -> value.getListValue().getValuesList().stream().map(Items::toJava).toList();
      case MAP_VALUE -> toJava(value.getMapValue().getValuesMap());
      case STRING_SET_VALUE -> new LinkedHashSet<>(value.getStringSetValue().getMembersList());
      case NUMBER_SET_VALUE ->
          new LinkedHashSet<>(
              value.getNumberSetValue().getMembersList().stream().map(Items::member).toList());
      case BINARY_SET_VALUE -> new LinkedHashSet<>(value.getBinarySetValue().getMembersList());
      case NULL_VALUE, KIND_NOT_SET -> null;
    };
  }

  static Map<String, @Nullable Object> toJava(Map<String, AttributeValue> attributes) {
    Map<String, @Nullable Object> plain = new LinkedHashMap<>();
    attributes.forEach((name, value) -> plain.put(name, toJava(value)));
    return plain;
  }

  /** With no exponent, since a set finds a number only at the same scale. */
  private static BigDecimal member(String numeral) {
    BigDecimal number = new BigDecimal(numeral);
    return number.scale() < 0 ? number.setScale(0) : number;
  }

  private static AttributeTest.Tests.Builder tests(AttributeTest... tests) {
    return AttributeTest.Tests.newBuilder().addAllTests(List.of(tests));
  }
}

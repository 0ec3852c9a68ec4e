package chord.adapter.dynamodb.value;

import chord.core.table.Attribute;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** DynamoDB's names for the types of values. */
public enum ValueType {
  S(Attribute.Type.STRING),
  N(Attribute.Type.NUMBER),
  B(Attribute.Type.BINARY),
  BOOL(Attribute.Type.BOOLEAN),
  NULL(Attribute.Type.NULL),
  L(Attribute.Type.LIST),
  M(Attribute.Type.MAP),
  SS(Attribute.Type.STRING_SET),
  NS(Attribute.Type.NUMBER_SET),
  BS(Attribute.Type.BINARY_SET);

  private static final Map<String, ValueType> BY_NAME = index(ValueType::name);
  private static final Map<Attribute.Type, ValueType> BY_TYPE = index(ValueType::type);

  private final Attribute.Type type;

  ValueType(Attribute.Type type) {
    this.type = type;
  }

  public static ValueType of(Attribute value) {
    return Objects.requireNonNull(BY_TYPE.get(value.type()));
  }

  public static @Nullable ValueType named(String name) {
    return BY_NAME.get(name);
  }

  public Attribute.Type type() {
    return type;
  }

  public boolean isSet() {
    return this == SS || this == NS || this == BS;
  }

  private static <K> Map<K, ValueType> index(Function<ValueType, K> key) {
    return Arrays.stream(values()).collect(Collectors.toMap(key, Function.identity()));
  }
}

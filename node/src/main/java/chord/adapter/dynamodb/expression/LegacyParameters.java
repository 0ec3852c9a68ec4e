package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Member;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.expression.LegacyCondition.ComparisonOperator;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.adapter.dynamodb.value.ValueType;
import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.Operand;
import chord.core.table.Projection;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The parameters that came before expressions. They are all read first and translated later, since
 * a request's broken constraints are reported together, and before any other fault.
 */
final class LegacyParameters {
  static final String ATTRIBUTES_TO_GET = "AttributesToGet";
  static final String ATTRIBUTE_UPDATES = "AttributeUpdates";
  static final String CONDITIONAL_OPERATOR = "ConditionalOperator";
  static final String EXPECTED = "Expected";
  static final String KEY_CONDITIONS = "KeyConditions";
  static final String QUERY_FILTER = "QueryFilter";
  static final String SCAN_FILTER = "ScanFilter";

  private static final String[] OPERATORS =
      Arrays.stream(ComparisonOperator.values()).map(Enum::name).toArray(String[]::new);

  private final Map<String, Supplier<Change>> changes = new LinkedHashMap<>();
  private final Map<String, Supplier<LegacyCondition>> conditions = new LinkedHashMap<>();
  private final Map<String, Supplier<LegacyCondition>> keyConditions = new LinkedHashMap<>();
  private List<String> attributes = List.of();
  private @Nullable String connective;

  LegacyParameters(Members request, List<String> names) {
    for (String name : names) {
      switch (name) {
        case ATTRIBUTES_TO_GET -> attributes = request.strings(name).minLength(1).orElse(List.of());
        case CONDITIONAL_OPERATOR -> connective = request.string(name).oneOf("OR", "AND").orNull();
        case ATTRIBUTE_UPDATES -> read(request, name, LegacyParameters::update, changes);
        case EXPECTED -> read(request, name, LegacyParameters::expectation, conditions);
        case KEY_CONDITIONS -> read(request, name, LegacyParameters::comparison, keyConditions);
        default -> read(request, name, LegacyParameters::comparison, conditions);
      }
    }
  }

  List<Change> changes() {
    return translate(changes);
  }

  /** Of Expected, or of the filter. */
  ItemCondition condition() {
    if (connective != null && conditions.isEmpty()) {
      throw ApiException.validation(
          "ConditionalOperator cannot be used without Filter or Expected");
    }
    List<ItemCondition> all =
        translate(conditions).stream().map(LegacyCondition::toCondition).toList();
    return "OR".equals(connective) ? new ItemCondition.Or(all) : new ItemCondition.And(all);
  }

  /** The attributes that the condition reads. */
  List<ItemPath> tested() {
    return conditions.keySet().stream().map(ItemPath::of).toList();
  }

  List<LegacyCondition> keyConditions() {
    return translate(keyConditions);
  }

  Projection projection() {
    Set<String> seen = new HashSet<>();
    for (String attribute : attributes) {
      if (!seen.add(AttributeJson.readName(attribute))) {
        throw ApiException.invalidParameter("Duplicate value in attribute name: " + attribute);
      }
    }
    return new Projection(attributes.stream().map(ItemPath::of).toList());
  }

  private static <T> void read(
      Members request, String name, BiFunction<String, Members, T> reader, Map<String, T> entries) {
    Map<String, Members> given = request.objectMap(name).orElse(Map.of());
    given.forEach((attribute, entry) -> entries.put(attribute, reader.apply(attribute, entry)));
  }

  private static <T> List<T> translate(Map<String, Supplier<T>> entries) {
    return entries.values().stream().map(Supplier::get).toList();
  }

  private static Supplier<LegacyCondition> comparison(String attribute, Members entry) {
    List<ObjectNode> values = entry.raws("AttributeValueList").orElse(List.of());
    String operator = operatorOf(entry).required();
    return () -> condition(attribute, operator, values);
  }

  private static Supplier<LegacyCondition> expectation(String attribute, Members entry) {
    List<ObjectNode> list = entry.raws("AttributeValueList").orNull();
    String operator = operatorOf(entry).orNull();
    Boolean exists = entry.bool("Exists").orNull();
    ObjectNode value = entry.raw("Value").orNull();
    return () -> {
      String fault = faultOfExpectation(operator, exists, value != null, list != null);
      if (fault != null) {
        throw ApiException.invalidParameter(fault + " for Attribute: " + attribute);
      }
      if (value != null) {
        return condition(attribute, operator == null ? "EQ" : operator, List.of(value));
      }
      return condition(
          attribute, operator == null ? "NULL" : operator, list == null ? List.of() : list);
    };
  }

  private static @Nullable String faultOfExpectation(
      @Nullable String operator, @Nullable Boolean exists, boolean hasValue, boolean hasList) {
    if (hasValue && hasList) {
      return "Value and AttributeValueList cannot be used together";
    } else if (operator != null && exists != null) {
      return "Exists and ComparisonOperator cannot be used together";
    } else if (operator != null) {
      return hasValue || hasList || ComparisonOperator.valueOf(operator).takes(0)
          ? null
          : "Value or AttributeValueList must be used with ComparisonOperator: " + operator;
    } else if (hasList) {
      return "AttributeValueList can only be used with a ComparisonOperator";
    } else if (Boolean.FALSE.equals(exists)) {
      return hasValue ? "Value cannot be used when Exists is false" : null;
    }
    return hasValue ? null : "Value must be provided when Exists is " + exists;
  }

  private static Member<String> operatorOf(Members entry) {
    return entry.string("ComparisonOperator").oneOf(OPERATORS);
  }

  private static LegacyCondition condition(
      String attribute, String operator, List<ObjectNode> values) {
    return new LegacyCondition(
        attribute,
        ComparisonOperator.valueOf(operator),
        values.stream().map(AttributeJson::read).toList());
  }

  private static Supplier<Change> update(String attribute, Members entry) {
    String action = entry.string("Action").oneOf("ADD", "PUT", "DELETE").orElse("PUT");
    ObjectNode value = entry.raw("Value").orNull();
    return () -> {
      ItemPath path = ItemPath.of(AttributeJson.readName(attribute));
      if (value != null) {
        return change(action, path, AttributeJson.read(value));
      } else if (!action.equals("DELETE")) {
        throw ApiException.invalidParameter(
            "Only DELETE action is allowed when no attribute value is specified");
      }
      return new Change.Remove(path);
    };
  }

  private static Change change(String action, ItemPath path, Attribute value) {
    ValueType type = ValueType.of(value);
    if (action.equals("PUT")) {
      return new Change.Assign(path, value);
    } else if (action.equals("DELETE")) {
      if (!type.isSet()) {
        throw ApiException.invalidParameter(
            "DELETE action with value is not supported for the type " + type);
      }
      return new Change.Delete(path, value);
    } else if (type == ValueType.L) {
      Operand old = new Operand.IfMissing(path, new Attribute.ListOf(List.of()));
      return new Change.Assign(path, new Operand.Concatenation(old, value));
    } else if (type != ValueType.N && !type.isSet()) {
      throw ApiException.invalidParameter("ADD action is not supported for the type " + type);
    }
    return new Change.Add(path, value);
  }
}

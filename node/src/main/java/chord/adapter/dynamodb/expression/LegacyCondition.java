package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.adapter.dynamodb.value.ValueType;
import chord.core.table.Attribute;
import chord.core.table.ItemCondition;
import chord.core.table.ItemCondition.Not;
import chord.core.table.ItemCondition.Operator;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import chord.core.table.ValueOrder;
import java.util.List;

/**
 * One entry of Expected, KeyConditions, QueryFilter or ScanFilter.
 *
 * @param attribute a top-level name, dots and all
 */
record LegacyCondition(String attribute, ComparisonOperator operator, List<Attribute> values) {
  /** In the order in which DynamoDB lists them. */
  enum ComparisonOperator {
    IN,
    NULL,
    BETWEEN,
    LT,
    NOT_CONTAINS,
    EQ,
    GT,
    NOT_NULL,
    NE,
    LE,
    BEGINS_WITH,
    GE,
    CONTAINS;

    boolean takes(int values) {
      return switch (this) {
        case NULL, NOT_NULL -> values == 0;
        case BETWEEN -> values == 2;
        case IN -> values > 0;
        default -> values == 1;
      };
    }

    boolean takes(Attribute value) {
      ValueType type = ValueType.of(value);
      return switch (this) {
        case EQ, NE -> true;
        case CONTAINS, NOT_CONTAINS -> !type.isSet() && type != ValueType.L && type != ValueType.M;
        case BEGINS_WITH -> type == ValueType.S || type == ValueType.B;
        default -> KeySchema.Type.of(value) != null;
      };
    }
  }

  /** Throws if the values do not suit the operator. */
  LegacyCondition {
    if (!operator.takes(values.size())) {
      throw ApiException.invalidParameter(
          "Invalid number of argument(s) for the " + operator + " ComparisonOperator");
    } else if (values.stream().map(Attribute::type).distinct().count() > 1) {
      throw ApiException.invalidParameter(
          "AttributeValues inside AttributeValueList must be of same type");
    } else if (!values.isEmpty() && !operator.takes(values.get(0))) {
      throw ApiException.invalidParameter(
          "ComparisonOperator %s is not valid for %s AttributeValue type"
              .formatted(operator, ValueType.of(values.get(0))));
    } else if (operator == ComparisonOperator.BETWEEN
        && ValueOrder.compare(values.get(0), values.get(1)) > 0) {
      throw ApiException.validation(
          "The BETWEEN condition was provided a range where the lower bound is greater than the upper bound");
    }
    AttributeJson.readName(attribute);
  }

  ItemCondition toCondition() {
    ItemPath path = ItemPath.of(attribute);
    ItemCondition exists = new ItemCondition.Exists(path);
    return switch (operator) {
      case NOT_NULL -> exists;
      case NULL -> new Not(exists);
      case EQ -> compare(Operator.EQUAL);
      case NE -> new Not(compare(Operator.EQUAL));
      case LT -> compare(Operator.LESS);
      case LE -> compare(Operator.AT_MOST);
      case GT -> compare(Operator.GREATER);
      case GE -> compare(Operator.AT_LEAST);
      case BEGINS_WITH -> compare(Operator.PREFIX);
      case CONTAINS -> compare(Operator.CONTAINS);
      // Unlike NE, and unlike an expression's NOT contains, it needs the attribute to be there.
      case NOT_CONTAINS ->
          new ItemCondition.And(List.of(exists, new Not(compare(Operator.CONTAINS))));
      case IN -> new ItemCondition.In(path, List.copyOf(values));
      case BETWEEN -> new ItemCondition.Between(path, values.get(0), values.get(1));
    };
  }

  private ItemCondition compare(Operator comparison) {
    return new ItemCondition.Comparison(ItemPath.of(attribute), comparison, values.get(0));
  }
}

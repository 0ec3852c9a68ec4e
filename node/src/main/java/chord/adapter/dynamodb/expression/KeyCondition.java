package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.expression.LegacyCondition.ComparisonOperator;
import chord.core.table.Attribute;
import chord.core.table.ItemSize;
import chord.core.table.KeySchema;
import chord.core.table.SortRange;
import chord.core.table.SortRange.Bound;
import java.util.List;

/** What a query reads: one partition, and a range of its sort keys. */
public record KeyCondition(Attribute partition, SortRange range) {
  private static final String UNSUPPORTED = "Query key condition not supported";

  /** Fits one or two conditions to the key of a table or an index. */
  static KeyCondition of(List<LegacyCondition> conditions, KeySchema key) {
    KeySchema.Part sort = key.sort();
    if (sort == null && conditions.size() > 1) {
      throw ApiException.validation(UNSUPPORTED);
    }
    LegacyCondition partition = find(conditions, key.partition());
    if (partition.operator() != ComparisonOperator.EQ) {
      throw ApiException.validation(UNSUPPORTED);
    }
    return new KeyCondition(
        partition.values().get(0),
        sort == null || conditions.size() == 1 ? SortRange.ALL : range(find(conditions, sort)));
  }

  private static LegacyCondition find(List<LegacyCondition> conditions, KeySchema.Part part) {
    for (LegacyCondition condition : conditions) {
      if (condition.attribute().equals(part.attribute())) {
        check(condition, part);
        return condition;
      }
    }
    throw ApiException.validation("Query condition missed key schema element: " + part.attribute());
  }

  private static void check(LegacyCondition condition, KeySchema.Part part) {
    switch (condition.operator()) {
      case EQ, LT, LE, GT, GE, BETWEEN, BEGINS_WITH -> {}
      default ->
          throw ApiException.validation(
              "Attempted conditional constraint is not an indexable operation");
    }
    for (Attribute value : condition.values()) {
      if (KeySchema.Type.of(value) != part.type()) {
        throw ApiException.invalidParameter("Condition parameter type does not match schema type");
      } else if (ItemSize.of(value) == 0) {
        throw ApiException.validation(
            "One or more parameter values are not valid. The AttributeValue for a key attribute cannot contain an empty %s value. Key: %s"
                .formatted(value.typeName(), part.attribute()));
      }
    }
  }

  private static SortRange range(LegacyCondition condition) {
    Attribute first = condition.values().get(0);
    Attribute last = condition.values().get(condition.values().size() - 1);
    return switch (condition.operator()) {
      case LT -> new SortRange(null, new Bound(first, false), null);
      case LE -> new SortRange(null, new Bound(first, true), null);
      case GT -> new SortRange(new Bound(first, false), null, null);
      case GE -> new SortRange(new Bound(first, true), null, null);
      case BEGINS_WITH -> new SortRange(null, null, first);
      default -> new SortRange(new Bound(first, true), new Bound(last, true), null);
    };
  }
}

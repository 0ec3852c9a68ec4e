package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.expression.LegacyCondition.ComparisonOperator;
import chord.adapter.dynamodb.expression.Syntax.Call;
import chord.adapter.dynamodb.expression.Syntax.Operation;
import chord.core.table.Attribute;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.Operand;
import java.util.ArrayList;
import java.util.List;

/** Reads a KeyConditionExpression as the KeyConditions that say the same. */
final class KeyConditionReader {
  private static final String INVALID = "Invalid condition in KeyConditionExpression: ";

  private final List<LegacyCondition> found = new ArrayList<>();

  private KeyConditionReader() {}

  /**
   * @param condition the same expression as any condition is read, which has the same shape
   */
  static List<LegacyCondition> read(Syntax expression, ItemCondition condition) {
    KeyConditionReader reader = new KeyConditionReader();
    reader.add(expression, condition);
    return reader.found;
  }

  private void add(Syntax node, ItemCondition condition) {
    String name = node instanceof Call call ? call.function() : ((Operation) node).operator();
    if (condition instanceof ItemCondition.And and) {
      for (int i = 0; i < and.conditions().size(); i++) {
        add(node.operands().get(i), and.conditions().get(i));
      }
    } else if (condition instanceof ItemCondition.Between test) {
      add(node, name, List.of(test.value(), test.low(), test.high()));
    } else if (condition instanceof ItemCondition.Comparison test
        && test.operator() != ItemCondition.Operator.CONTAINS) {
      add(node, name, List.of(test.left(), test.right()));
    } else {
      throw ApiException.validation("Invalid operator used in KeyConditionExpression: " + name);
    }
  }

  private void add(Syntax node, String name, List<Operand> operands) {
    boolean keyIsFirst = operands.get(0) instanceof ItemPath;
    ComparisonOperator operator = operator(name, keyIsFirst);
    ItemPath key = null;
    List<Attribute> values = new ArrayList<>();
    for (int i = 0; i < operands.size(); i++) {
      if (node.operands().get(i) instanceof Call) {
        throw ApiException.validation("KeyConditionExpressions cannot contain nested operations");
      } else if (operands.get(i) instanceof Attribute value) {
        values.add(value);
      } else if (key != null) {
        throw ApiException.validation(INVALID + "Multiple attribute names used in one condition");
      } else {
        key = topLevel((ItemPath) operands.get(i));
      }
    }
    if (key == null) {
      throw ApiException.validation(INVALID + "No key attribute specified");
    }
    String attribute = key.attribute();
    if (found.stream().anyMatch(other -> other.attribute().equals(attribute))) {
      throw ApiException.validation(
          "KeyConditionExpressions must only contain one condition per key");
    }
    found.add(new LegacyCondition(attribute, operator, values));
  }

  private static ComparisonOperator operator(String name, boolean keyIsFirst) {
    return switch (name) {
      case "=" -> ComparisonOperator.EQ;
      case "<" -> keyIsFirst ? ComparisonOperator.LT : ComparisonOperator.GT;
      case "<=" -> keyIsFirst ? ComparisonOperator.LE : ComparisonOperator.GE;
      case ">" -> keyIsFirst ? ComparisonOperator.GT : ComparisonOperator.LT;
      case ">=" -> keyIsFirst ? ComparisonOperator.GE : ComparisonOperator.LE;
      default -> {
        if (!keyIsFirst) {
          throw ApiException.validation(
              INVALID + name + " operator must have the key attribute as its first operand");
        }
        yield ComparisonOperator.valueOf(Grammar.capitals(name));
      }
    };
  }

  private static ItemPath topLevel(ItemPath path) {
    if (!path.steps().isEmpty()) {
      throw ApiException.validation(
          "KeyConditionExpressions cannot have conditions on nested attributes");
    }
    return path;
  }
}

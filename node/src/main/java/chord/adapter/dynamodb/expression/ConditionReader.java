package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.expression.Syntax.Call;
import chord.adapter.dynamodb.expression.Syntax.Operation;
import chord.adapter.dynamodb.value.Scalars;
import chord.adapter.dynamodb.value.ValueType;
import chord.core.table.Attribute;
import chord.core.table.ItemCondition;
import chord.core.table.ItemCondition.Comparison;
import chord.core.table.ItemCondition.Not;
import chord.core.table.ItemCondition.Operator;
import chord.core.table.ItemPath;
import chord.core.table.Operand;
import chord.core.table.ValueOrder;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks the syntax tree of a condition or a filter, and makes the tables' condition of it. */
final class ConditionReader {
  private static final Set<String> CONNECTIVES = Set.of("AND", "OR", "NOT");
  private static final String SIZE = "size";
  private static final int MOST_CANDIDATES = 100;
  private static final Set<ValueType> ORDERED = EnumSet.of(ValueType.S, ValueType.N, ValueType.B);
  private static final Set<ValueType> BYTEWISE = EnumSet.of(ValueType.S, ValueType.B);

  private final Placeholders placeholders;
  private final List<ItemPath> tested = new ArrayList<>();

  ConditionReader(Placeholders placeholders) {
    this.placeholders = placeholders;
  }

  ItemCondition read(Syntax expression) {
    Functions.OF_CONDITIONS.refuseOthersIn(expression);
    checkPlacesOfCalls(expression, true);
    ReservedWords.refuseIn(expression);
    return condition(expression);
  }

  /** The paths that the condition reads. */
  List<ItemPath> tested() {
    return tested;
  }

  /** {@code size} is an operand, and every other function is a condition. */
  private static void checkPlacesOfCalls(Syntax node, boolean isCondition) {
    if (node instanceof Call call && call.function().equals(SIZE) == isCondition) {
      throw new InvalidExpression(
          "The function is not allowed to be used this way in an expression; function: "
              + call.function());
    }
    for (Syntax operand : node.operands()) {
      checkPlacesOfCalls(
          operand, node instanceof Operation parent && CONNECTIVES.contains(parent.operator()));
    }
  }

  private ItemCondition condition(Syntax node) {
    if (node instanceof Call call) {
      return function(call);
    }
    String operator = ((Operation) node).operator();
    if (!CONNECTIVES.contains(operator)) {
      return test(operator, operands(node));
    }
    List<ItemCondition> parts = new ArrayList<>();
    for (Syntax part : node.operands()) {
      parts.add(condition(part));
    }
    return switch (operator) {
      case "AND" -> new ItemCondition.And(parts);
      case "OR" -> new ItemCondition.Or(parts);
      default -> new Not(parts.get(0));
    };
  }

  private static ItemCondition test(String operator, List<Operand> operands) {
    Operand first = operands.get(0);
    Operand second = operands.get(1);
    if (operator.equals("IN")) {
      return in(first, operands.subList(1, operands.size()));
    } else if (operator.equals("BETWEEN")) {
      checkBounds(second, operands.get(2));
      checkTypes(operator, operands, ORDERED);
      return new ItemCondition.Between(first, second, operands.get(2));
    }
    checkDistinct(operator, operands);
    if (operator.equals("=") || operator.equals("<>")) {
      ItemCondition equal = new Comparison(first, Operator.EQUAL, second);
      return operator.equals("=") ? equal : new Not(equal);
    }
    checkTypes(operator, operands, ORDERED);
    return new Comparison(
        first,
        switch (operator) {
          case "<" -> Operator.LESS;
          case "<=" -> Operator.AT_MOST;
          case ">" -> Operator.GREATER;
          default -> Operator.AT_LEAST;
        },
        second);
  }

  private static ItemCondition in(Operand value, List<Operand> candidates) {
    if (candidates.size() > MOST_CANDIDATES) {
      throw new InvalidExpression(
          "The IN operator is provided with too many operands; number of operands: "
              + candidates.size());
    }
    return new ItemCondition.In(value, List.copyOf(candidates));
  }

  private ItemCondition function(Call call) {
    String name = call.function();
    List<Operand> operands = operands(call);
    Functions.OF_CONDITIONS.checkOperandCount(call);
    checkDistinct(name, operands);
    Operand first = operands.get(0);
    return switch (name) {
      case "attribute_exists" -> new ItemCondition.Exists(Functions.path(call, first));
      case "attribute_not_exists" -> new Not(new ItemCondition.Exists(Functions.path(call, first)));
      case "attribute_type" -> new ItemCondition.HasType(first, namedType(name, operands.get(1)));
      case "contains" -> new Comparison(first, Operator.CONTAINS, operands.get(1));
      default -> {
        checkTypes(name, operands, BYTEWISE);
        yield new Comparison(first, Operator.PREFIX, operands.get(1));
      }
    };
  }

  private static Attribute.Type namedType(String function, Operand operand) {
    if (!(operand instanceof Attribute.Text name)) {
      ValueType type = typeOf(operand);
      throw InvalidExpression.operandType(
          function, type == null ? "{NS,SS,L,BS,N,M,B,BOOL,NULL,S}" : type);
    }
    ValueType type = ValueType.named(name.value());
    if (type == null) {
      throw new InvalidExpression(
          "Invalid attribute type name found; type: %s, valid types: {B,NULL,SS,BOOL,L,BS,N,NS,S,M}"
              .formatted(name.value()));
    }
    return type.type();
  }

  private List<Operand> operands(Syntax node) {
    List<Operand> operands = new ArrayList<>();
    for (Syntax each : node.operands()) {
      Operand operand = each instanceof Call call ? size(call) : placeholders.operand(each);
      if (operand instanceof ItemPath path) {
        tested.add(path);
      }
      operands.add(operand);
    }
    return operands;
  }

  private Operand size(Call call) {
    Operand of = operands(call).get(0);
    Functions.OF_CONDITIONS.checkOperandCount(call);
    if (of instanceof ItemPath path) {
      return new Operand.Size(path);
    }
    Attribute size = of instanceof Attribute constant ? Operand.Size.of(constant) : null;
    if (size == null) {
      throw InvalidExpression.operandType(SIZE, String.valueOf(typeOf(of)));
    }
    return size;
  }

  private static void checkDistinct(String operator, List<Operand> operands) {
    if (operands.size() == 2
        && operands.get(0) instanceof ItemPath path
        && path.equals(operands.get(1))) {
      throw new InvalidExpression(
          "The first operand must be distinct from the remaining operands for this operator or function; operator: %s, first operand: %s"
              .formatted(operator, DocumentPaths.show(path)));
    }
  }

  private static void checkTypes(String operator, List<Operand> operands, Set<ValueType> allowed) {
    for (Operand operand : operands) {
      ValueType type = typeOf(operand);
      if (type != null && !allowed.contains(type)) {
        throw InvalidExpression.operandType(operator, type);
      }
    }
  }

  private static void checkBounds(Operand from, Operand to) {
    if (from instanceof Attribute low
        && to instanceof Attribute high
        && ORDERED.containsAll(List.of(ValueType.of(low), ValueType.of(high)))) {
      boolean alike = low.type() == high.type();
      if (!alike || ValueOrder.compare(low, high) > 0) {
        throw new InvalidExpression(
            "The BETWEEN operator requires %s; lower bound operand: %s, upper bound operand: %s"
                .formatted(
                    alike
                        ? "upper bound to be greater than or equal to lower bound"
                        : "same data type for lower and upper bounds",
                    show(low),
                    show(high)));
      }
    }
  }

  private static String show(Attribute scalar) {
    return "AttributeValue: {" + ValueType.of(scalar) + ":" + Scalars.spell(scalar) + "}";
  }

  /** Null if that depends on the item. */
  private static @Nullable ValueType typeOf(Operand operand) {
    if (operand instanceof Attribute constant) {
      return ValueType.of(constant);
    }
    return operand instanceof Operand.Size ? ValueType.N : null;
  }
}

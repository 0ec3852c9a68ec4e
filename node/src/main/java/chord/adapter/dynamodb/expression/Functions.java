package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.expression.Syntax.Call;
import chord.core.table.ItemPath;
import chord.core.table.Operand;
import java.util.Map;

/** The functions of one language, and how many operands each takes. Their letter case counts. */
final class Functions {
  static final Functions OF_CONDITIONS =
      new Functions(
          "a condition",
          Map.of(
              "attribute_exists", 1,
              "attribute_not_exists", 1,
              "attribute_type", 2,
              "begins_with", 2,
              "contains", 2,
              "size", 1));

  static final Functions OF_UPDATES =
      new Functions("an update", Map.of("if_not_exists", 2, "list_append", 2));

  private final String language;
  private final Map<String, Integer> operands;

  private Functions(String language, Map<String, Integer> operands) {
    this.language = language;
    this.operands = operands;
  }

  void refuseOthersIn(Syntax expression) {
    for (Call call : expression.all(Call.class)) {
      if (!has(call)) {
        String fault =
            OF_CONDITIONS.has(call) || OF_UPDATES.has(call)
                ? "The function is not allowed in " + language + " expression"
                : "Invalid function name";
        throw new InvalidExpression(fault + "; function: " + call.function());
      }
    }
  }

  void checkOperandCount(Call call) {
    if (operands.getOrDefault(call.function(), 0) != call.operands().size()) {
      throw new InvalidExpression(
          "Incorrect number of operands for operator or function; operator or function: %s, number of operands: %s"
              .formatted(call.function(), call.operands().size()));
    }
  }

  /** The operand, which must be a path. */
  static ItemPath path(Call call, Operand operand) {
    if (operand instanceof ItemPath path) {
      return path;
    }
    throw new InvalidExpression(
        "Operator or function requires a document path; operator or function: " + call.function());
  }

  private boolean has(Call call) {
    return operands.containsKey(call.function());
  }
}

package chord.adapter.dynamodb.expression;

import chord.adapter.dynamodb.api.ApiException;
import chord.core.table.ItemSize;
import java.util.function.Consumer;
import org.jparsec.Parser;

/** The parameters that hold an expression, in the order in which their faults are reported. */
enum Language {
  UPDATE("UpdateExpression"),
  CONDITION("ConditionExpression"),
  KEY_CONDITION("KeyConditionExpression"),
  FILTER("FilterExpression"),
  PROJECTION("ProjectionExpression");

  static final int MOST_BYTES = 4096;

  /** Functions count as operators. */
  static final int MOST_OPERATORS = 300;

  final String parameter;

  Language(String parameter) {
    this.parameter = parameter;
  }

  /** Parses and translates. The translation may recurse, since it meets only a bounded tree. */
  void read(String text, Consumer<Syntax> translation) {
    try {
      translation.accept(parse(text));
    } catch (InvalidExpression fault) {
      throw ApiException.validation("Invalid " + parameter + ": " + fault.getMessage());
    }
  }

  private Syntax parse(String text) {
    if (text.isEmpty()) {
      throw new InvalidExpression("The expression can not be empty;");
    } else if (ItemSize.of(text) > MOST_BYTES) {
      throw new InvalidExpression(
          InvalidExpression.TOO_LARGE + " expression size: " + ItemSize.of(text));
    }
    Syntax syntax = new Tokens(text).parse(grammar());
    int operators = syntax.all(Syntax.Call.class).size();
    for (Syntax.Operation operation : syntax.all(Syntax.Operation.class)) {
      boolean joins = operation.operator().equals("AND") || operation.operator().equals("OR");
      operators += joins ? operation.operands().size() - 1 : 1;
    }
    if (operators > MOST_OPERATORS) {
      throw new InvalidExpression(
          "The expression contains too many operators; operator count: " + operators);
    }
    return syntax;
  }

  private Parser<Syntax> grammar() {
    return switch (this) {
      case UPDATE -> Grammar.UPDATE;
      case CONDITION, KEY_CONDITION, FILTER -> Grammar.CONDITION;
      case PROJECTION -> Grammar.PROJECTION;
    };
  }
}

package chord.adapter.dynamodb.expression;

/** A fault of one expression. Whoever knows which parameter that is adds its name. */
final class InvalidExpression extends RuntimeException {
  private static final long serialVersionUID = 1;

  static final String TOO_LARGE = "Expression size has exceeded the maximum allowed size;";

  InvalidExpression(String detail) {
    super(detail, null, false, false);
  }

  static InvalidExpression operandType(String function, Object type) {
    return new InvalidExpression(
        "Incorrect operand type for operator or function; operator or function: %s, operand type: %s"
            .formatted(function, type));
  }
}

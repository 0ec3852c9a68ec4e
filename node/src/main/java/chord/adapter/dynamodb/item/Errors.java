package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.expression.Expressions;
import chord.core.table.TableOutcome;
import java.util.concurrent.CompletionException;

/** Puts the tables' refusals in DynamoDB's words. */
final class Errors {
  static final String CONDITION_FAILED = "The conditional request failed";

  private Errors() {}

  /** The table's own key and the size of a put have been tested before the request was sent. */
  static ApiException of(TableOutcome.Refused refusal) {
    String message =
        switch (refusal.reason()) {
          case MISSING_OPERAND ->
              "The provided expression refers to an attribute that does not exist in the item";
          case WRONG_OPERAND_TYPE ->
              "An operand in the update expression has an incorrect data type";
          case INVALID_PATH ->
              "The document path provided in the update expression is invalid for update";
          case ITEM_TOO_LARGE -> "Item size to update has exceeded the maximum allowed size";
          case TOO_DEEP -> ApiException.tooDeep().getMessage();
          case NUMBER_OVERFLOW, TOO_MANY_DIGITS ->
              "Number overflow. Attempting to store a number with magnitude larger than supported range";
          case NUMBER_UNDERFLOW ->
              "Number underflow. Attempting to store a number with magnitude smaller than supported range";
          default -> null;
        };
    return message == null ? ApiException.refused(refusal) : ApiException.validation(message);
  }

  static ApiException of(TableOutcome.Refused refusal, Action action) {
    Expressions update = action.update();
    if (update != null && refusal.reason() == TableOutcome.Reason.WRONG_KEY_TYPE) {
      return ApiException.validation(
          "The update expression attempted to update the secondary index key to unsupported type");
    }
    return update != null
            && !update.hasUpdateExpression()
            && refusal.reason() == TableOutcome.Reason.WRONG_OPERAND_TYPE
        ? ApiException.validation("Type mismatch for attribute to update")
        : of(refusal);
  }

  /** The error by which a call has failed. Anything else is a bug, and is rethrown. */
  static ApiException require(Throwable failure) {
    ApiException error = ApiException.in(failure);
    if (error == null) {
      throw new CompletionException(failure);
    }
    return error;
  }

  /** Rethrows the failure of a call, unless it may succeed later. */
  static ApiException requireUnavailable(Throwable failure) {
    ApiException error = require(failure);
    if (!error.isUnavailable()) {
      throw error;
    }
    return error;
  }
}

package chord.core.table.eval;

import chord.core.table.Attribute;
import chord.core.table.TableOutcome.Reason;

/** Unwinds the evaluation of a change that does not fit the item. It never leaves this package. */
final class CannotUpdateException extends Exception {
  private final Reason reason;

  CannotUpdateException(Reason reason, String message) {
    super(message, null, false, false);
    this.reason = reason;
  }

  static CannotUpdateException wrongType(
      Reason reason, Object what, Attribute value, String needed) {
    return new CannotUpdateException(
        reason, what + " is of type " + value.typeName() + ", not " + needed);
  }

  Reason reason() {
    return reason;
  }
}

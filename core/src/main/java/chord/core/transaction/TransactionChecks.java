package chord.core.transaction;

import chord.core.id.Bytes;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.transaction.TransactionOutcome.Invalid;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Validates a transaction as far as that needs no table's definition. */
final class TransactionChecks {
  private TransactionChecks() {}

  /** The first fault, if there is any. */
  static @Nullable Invalid fault(Transaction transaction) {
    List<Operation> operations = transaction.operations();
    if (operations.isEmpty()) {
      return whole(Reason.INVALID, "a transaction needs at least one operation");
    } else if (operations.size() > Transaction.MOST_OPERATIONS) {
      String limit = "a transaction has at most " + Transaction.MOST_OPERATIONS + " operations";
      return whole(Reason.TOO_LARGE, limit);
    }
    Transaction.Token token = transaction.token();
    if (token != null && !(fits(token.name()) && fits(token.fingerprint()))) {
      return whole(Reason.INVALID, "a token is 1 to " + Transaction.Token.MOST_BYTES + " bytes");
    }
    long bytes = 0;
    for (int i = 0; i < operations.size(); i++) {
      Refused refusal =
          operations.get(i) instanceof Operation.OnItem on ? on.checks().refusal() : null;
      if (refusal != null) {
        return new Invalid(i, refusal);
      }
      bytes += operations.get(i).size();
      if (bytes > Transaction.MOST_BYTES) {
        String limit = "the keys and values of a transaction have at most 4 MiB in all";
        return new Invalid(i, new Refused(Reason.TOO_LARGE, limit));
      }
    }
    return null;
  }

  static Invalid whole(Reason reason, String message) {
    return new Invalid(Invalid.WHOLE, new Refused(reason, message));
  }

  private static boolean fits(Bytes part) {
    return part.size() > 0 && part.size() <= Transaction.Token.MOST_BYTES;
  }
}

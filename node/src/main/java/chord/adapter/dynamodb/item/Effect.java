package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.TableView;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.replication.CurrentValue;
import chord.core.replication.Value;
import chord.core.table.Item;
import chord.core.table.Returning;
import chord.core.table.TableOutcome;
import chord.core.table.format.ItemFormat;
import chord.core.transaction.Transaction;
import chord.core.transaction.Transaction.Token;
import chord.core.transaction.TransactionOutcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a write did, as far as its {@link Returning} asked.
 *
 * @param size that of the larger of the two items, whole
 */
record Effect(@Nullable Item before, @Nullable Item after, int size) {
  static Effect of(TransactionOutcome.Result result) {
    return new Effect(
        result.old() == null ? null : ItemFormat.item(result.old()),
        result.value() == null ? null : ItemFormat.item(result.value().bytes()),
        result.size());
  }

  /** The item that a transaction's condition failed on, if it came along. */
  static @Nullable Item present(TransactionOutcome.Failed failed) {
    return failed.present() instanceof CurrentValue.Whole<Value> whole
        ? ItemFormat.item(whole.content().bytes())
        : null;
  }

  /**
   * Carries out one write. With a token it runs as a transaction of one operation, so that a repeat
   * changes nothing, and gets the first verdict from any node.
   */
  static CompletableFuture<Effect> write(
      Action action, TableView view, Returning wanted, @Nullable Token token, Backend backend) {
    return token == null
        ? backend.execute(action.write(view, wanted)).thenApply(outcome -> of(action, outcome))
        : backend
            .execute(new Transaction(List.of(action.operation(view, wanted)), token))
            .thenApply(verdict -> of(action, verdict));
  }

  private static Effect of(Action action, TableOutcome outcome) {
    if (outcome instanceof TableOutcome.Written written) {
      return new Effect(written.old(), written.item(), written.size());
    } else if (outcome instanceof TableOutcome.Mismatch mismatch) {
      throw conditionFailed(
          action,
          mismatch.present() instanceof CurrentValue.Whole<Item> whole ? whole.content() : null);
    }
    throw Errors.of((TableOutcome.Refused) outcome, action);
  }

  private static Effect of(Action action, TransactionOutcome verdict) {
    if (verdict instanceof TransactionOutcome.Committed committed) {
      return of(committed.results().get(0));
    } else if (verdict instanceof TransactionOutcome.Failed failed) {
      throw conditionFailed(action, present(failed));
    }
    throw Errors.of(((TransactionOutcome.Invalid) verdict).refusal(), action);
  }

  private static ApiException conditionFailed(Action action, @Nullable Item present) {
    ApiException error =
        ApiException.of("ConditionalCheckFailedException", Errors.CONDITION_FAILED);
    return present != null && action.itemOnFailure()
        ? error.with("Item", AttributeJson.write(present))
        : error;
  }
}

package chord.adapter.dynamodb.item;

import static java.util.Objects.requireNonNull;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Backend;
import chord.adapter.dynamodb.api.TableView;
import chord.core.table.Item;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The item that one part of a request is about, before it has met its table's definition. */
interface Target {
  String table();

  /** The key, or for a put the whole item. */
  Item item();

  /** Throws if a key attribute is missing, or has the wrong type. */
  void match(TableView view);

  /** Throws at any other fault that only the table shows. */
  void check(TableView view);

  default TableView in(Map<String, TableView> views) {
    return requireNonNull(views.get(table()));
  }

  /** The views of a batch's tables, once its parts have passed all tests. */
  static CompletableFuture<Map<String, TableView>> checkBatch(
      List<? extends Target> targets, Backend backend) {
    return Tables.checked(
        backend,
        targets.stream().map(Target::table).toList(),
        views -> {
          for (Target target : targets) {
            if (!Keys.has(target.in(views).key(), target.item())) {
              throw ApiException.validation(Keys.MISMATCH); // For a put too, unlike in PutItem.
            }
            target.match(target.in(views));
            target.check(target.in(views));
          }
          Keys.refuseRepeats(targets, views, Keys.REPEATED);
        });
  }

  /** The same for a transaction, which the first key that does not match cancels. */
  static CompletableFuture<Map<String, TableView>> checkTransaction(
      List<? extends Target> targets, Backend backend) {
    return Tables.checked(
        backend,
        targets.stream().map(Target::table).toList(),
        views -> {
          targets.forEach(target -> target.check(target.in(views)));
          for (int i = 0; i < targets.size(); i++) {
            Target target = targets.get(i);
            try {
              target.match(target.in(views));
            } catch (ApiException mismatch) {
              Cancellation reasons = new Cancellation(targets.size());
              reasons.invalid(i, mismatch);
              throw reasons.error();
            }
          }
          Keys.refuseRepeats(
              targets, views, "Transaction request cannot include multiple operations on one item");
        });
  }
}

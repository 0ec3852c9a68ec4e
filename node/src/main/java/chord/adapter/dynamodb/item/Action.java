package chord.adapter.dynamodb.item;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.Members;
import chord.adapter.dynamodb.api.TableView;
import chord.adapter.dynamodb.expression.Expressions;
import chord.adapter.dynamodb.value.AttributeJson;
import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemKey;
import chord.core.table.ItemSize;
import chord.core.table.ItemUpdate;
import chord.core.table.Returning;
import chord.core.table.TableLimits;
import chord.core.table.TableRequest;
import chord.core.transaction.Operation;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A write or a check of one item, alone or as part of a batch or a transaction.
 *
 * @param update only for an update
 * @param itemOnFailure whether a failed condition is to be reported with the item
 */
record Action(
    Kind kind,
    String table,
    Item item,
    ItemCondition condition,
    @Nullable Expressions update,
    boolean itemOnFailure)
    implements Target {
  /** What is done to the item. */
  enum Kind {
    PUT,
    UPDATE,
    DELETE,
    CHECK;

    /** The member that names the item. */
    String member() {
      return this == PUT ? "Item" : "Key";
    }
  }

  /** Reads a request whose other members have been read, and validates it. */
  static Action read(
      Kind kind, String table, Members request, Function<Members, Expressions> reader) {
    ObjectNode json = request.raw(kind.member()).required();
    boolean itemOnFailure =
        request
            .string("ReturnValuesOnConditionCheckFailure")
            .oneOf("ALL_OLD", "NONE")
            .orElse("NONE")
            .equals("ALL_OLD");
    request.validate();
    Item item = readItem(kind, json);
    Expressions expressions = reader.apply(request);
    Expressions update = kind == Kind.UPDATE ? expressions : null;
    return new Action(kind, table, item, expressions.condition(), update, itemOnFailure);
  }

  /** Reads a put or a delete of a batch, which has no condition. */
  static Action readPlain(Kind kind, String table, Members request) {
    ObjectNode json = request.raw(kind.member()).required();
    request.validate();
    return new Action(kind, table, readItem(kind, json), ItemCondition.ALWAYS, null, false);
  }

  private static Item readItem(Kind kind, ObjectNode json) {
    Item item = AttributeJson.readItem(json);
    if (kind == Kind.PUT && ItemSize.of(item) > TableLimits.ITEM_BYTES) {
      throw ApiException.validation("Item size has exceeded the maximum allowed size");
    }
    return item;
  }

  List<Change> changes() {
    return update == null ? List.of() : update.changes();
  }

  /** Whether it may change this top-level attribute. */
  boolean mayChange(String attribute) {
    return kind != Kind.UPDATE
        || changes().stream().anyMatch(change -> change.path().attribute().equals(attribute));
  }

  @Override
  public void match(TableView view) {
    if (kind == Kind.PUT) {
      Keys.matchItem(view.key(), item);
    } else {
      Keys.matchKey(view.key(), item);
    }
    Keys.matchIndexKeys(view, assigned());
  }

  @Override
  public void check(TableView view) {
    Keys.checkKey(view.key(), item);
    if (update != null) {
      update.checkUpdate(view);
    }
    Keys.checkIndexKeys(view, assigned(), kind == Kind.UPDATE);
  }

  /** The attributes whose new values are known without the old item. */
  private Item assigned() {
    if (kind == Kind.PUT) {
      return item;
    }
    Map<String, Attribute> values = new HashMap<>();
    for (Change change : changes()) {
      if (change instanceof Change.Assign assign
          && assign.path().steps().isEmpty()
          && assign.value() instanceof Attribute constant) {
        values.put(assign.path().attribute(), constant);
      }
    }
    return new Item(values);
  }

  /** For a transaction. */
  Operation operation(TableView view, Returning wanted) {
    return kind == Kind.CHECK
        ? new Operation.ReadItem(
            table, Keys.of(view.key(), item), expectation(), false, itemOnFailure)
        : new Operation.WriteItem(write(view, wanted));
  }

  /** For any kind but a check. */
  TableRequest.Write write(TableView view, Returning wanted) {
    Returning returning = wanted.withItemOnMismatch(itemOnFailure);
    if (kind == Kind.PUT) {
      return new TableRequest.PutItem(table, item, expectation(), false, returning);
    }
    ItemKey key = Keys.of(view.key(), item);
    if (kind == Kind.DELETE) {
      return new TableRequest.DeleteItem(table, key, expectation(), returning);
    }
    ItemUpdate changes = new ItemUpdate(changes(), createsItem(), TableLimits.ITEM_BYTES);
    return new TableRequest.UpdateItem(table, key, changes, expectation(), returning);
  }

  private Expectation expectation() {
    return new Expectation(Expectation.Presence.ANY, null, condition);
  }

  /** An update that only takes away leaves an absent item absent. One with no change does not. */
  private boolean createsItem() {
    return changes().isEmpty()
        || changes().stream()
            .anyMatch(change -> change instanceof Change.Assign || change instanceof Change.Add);
  }
}

package chord.core.table.coordinator;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.replication.Key;
import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.ItemPlace;
import chord.core.table.ItemUpdate;
import chord.core.table.KeySchema.Part;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Definition;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommand;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the command for a request about one item, by its table's definition. */
public final class ItemCommands {
  /** The command, or why there is none. */
  public sealed interface Result {}

  /** The command for the item's leader. */
  public record Made(TableCommand command) implements Result {}

  /** The request does not fit the definition. */
  public record Unfit(Refused refusal) implements Result {}

  private ItemCommands() {}

  public static Result of(Definition definition, TableRequest.OfItem request) {
    Keyspace items = definition.items();
    if (items == null || !definition.isOpen()) {
      return new Unfit(Refusals.unknownTable(request.table()));
    } else if (request instanceof TableRequest.PutItem put) {
      return put(items, put);
    }
    ItemKey key = ((TableRequest.ByKey) request).key().orderedBy(items.key());
    if (key == null) {
      String fault = "table " + Refusals.quote(request.table()) + " has other key attributes";
      return new Unfit(new Refused(Reason.MISSING_KEY, fault));
    } else if (request instanceof TableRequest.GetItem) {
      return at(items, key, at -> new TableCommand.ReadItem(request.table(), at));
    } else if (request instanceof TableRequest.DeleteItem delete) {
      return write(items, delete, key, null, null);
    }
    return update(items, (TableRequest.UpdateItem) request, key);
  }

  /** Null if the request has no partition key that fits. */
  static @Nullable ItemPlace place(Keyspace items, TableRequest.OfItem request) {
    Part part = items.key().partition();
    Attribute value =
        request instanceof TableRequest.PutItem put
            ? put.item().get(part.attribute())
            : ((TableRequest.ByKey) request).key().partition();
    if (value == null || Refusals.ofKeyValue(items, part, value) != null) {
      return null;
    }
    Point point = TableKeys.partition(items, value).point();
    return new ItemPlace(point, request.table(), part.attribute(), TableKeys.prefix(items.id()));
  }

  private static Result put(Keyspace items, TableRequest.PutItem put) {
    Part sort = items.key().sort();
    Attribute partition = put.item().get(items.key().partition().attribute());
    if (partition == null) {
      return new Unfit(requireNonNull(Refusals.ofKeyValue(items, items.key().partition(), null)));
    }
    ItemKey key = new ItemKey(partition, sort == null ? null : put.item().get(sort.attribute()));
    return write(items, put, key, put.item(), null);
  }

  private static Result update(Keyspace items, TableRequest.UpdateItem update, ItemKey key) {
    Map<String, Attribute> seed = new LinkedHashMap<>();
    seed.put(items.key().partition().attribute(), key.partition());
    if (items.key().sort() != null && key.sort() != null) {
      seed.put(items.key().sort().attribute(), key.sort());
    }
    for (Change change : update.update().changes()) {
      if (seed.containsKey(change.path().attribute())) {
        String name = Refusals.quote(change.path().attribute());
        return new Unfit(
            new Refused(Reason.KEY_CHANGED, "an update cannot change the key attribute " + name));
      }
    }
    return write(items, update, key, new Item(seed), update.update());
  }

  private static Result write(
      Keyspace items,
      TableRequest.Write request,
      ItemKey key,
      @Nullable Item item,
      @Nullable ItemUpdate update) {
    boolean skipUnfit = request instanceof TableRequest.PutItem put && put.skipUnfitIndexes();
    return at(
        items,
        key,
        at -> {
          Bytes stored = item == null ? null : ItemFormat.encode(item);
          return new TableCommand.WriteItem(
              request.table(),
              at,
              stored,
              update,
              request.expectation(),
              skipUnfit,
              request.returning());
        });
  }

  private static Result at(Keyspace items, ItemKey key, Function<Key, TableCommand> command) {
    Refused refusal = Refusals.ofKey(items, key);
    return refusal == null
        ? new Made(command.apply(TableKeys.item(items, key)))
        : new Unfit(refusal);
  }
}

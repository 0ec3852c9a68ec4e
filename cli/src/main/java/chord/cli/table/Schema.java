package chord.cli.table;

import chord.adapter.grpc.codec.ItemCodec;
import chord.cli.common.CommandException;
import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.cli.text.ValueType;
import chord.cli.text.Wording;
import chord.client.Outcome;
import chord.client.Tables;
import chord.core.table.Item;
import chord.core.table.ItemSize;
import chord.core.table.TableLimits;
import chord.core.table.format.ItemFormat;
import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.IndexDescription;
import chord.proto.v1.IndexState;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.ListTablesRequest;
import chord.proto.v1.ListTablesResponse;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.TableDescription;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table's description, as the commands need it to read keys. */
public record Schema(TableDescription table) {
  /** The key attributes of a table or an index. */
  public record Keys(KeyAttribute partition, @Nullable KeyAttribute sort) {
    public static Keys of(IndexDescription index) {
      return new Keys(index.getPartitionKey(), index.hasSortKey() ? index.getSortKey() : null);
    }

    public List<KeyAttribute> all() {
      return sort == null ? List.of(partition) : List.of(partition, sort);
    }

    public CreateTableRequest.Builder createTable(String table, String ttlAttribute) {
      CreateTableRequest.Builder request =
          CreateTableRequest.newBuilder()
              .setTable(table)
              .setTtlAttribute(ttlAttribute)
              .setPartitionKey(partition);
      return sort == null ? request : request.setSortKey(sort);
    }

    public AddIndexRequest.Builder addIndex(String table, String index) {
      AddIndexRequest.Builder request =
          AddIndexRequest.newBuilder().setTable(table).setIndex(index).setPartitionKey(partition);
      return sort == null ? request : request.setSortKey(sort);
    }
  }

  public static Schema fetch(Tables tables, String name) {
    Outcome<TableDescription> outcome = tables.describe(name);
    if (outcome instanceof Outcome.NotFound<?> unknown) {
      throw CommandException.badInput(unknown.reason(), "See `chord table list`.");
    }
    return new Schema(outcome.orThrow());
  }

  /** Every table of the ring, by name. */
  public static List<TableDescription> fetchAll(Tables tables) {
    List<TableDescription> all = new ArrayList<>();
    ListTablesRequest.Builder request = ListTablesRequest.newBuilder();
    do {
      ListTablesResponse page = tables.list(request.build()).orThrow();
      all.addAll(page.getTablesList());
      request.setCursor(page.getNextCursor());
    } while (!request.getCursor().isEmpty());
    return all;
  }

  /** Reads an argument as a value of this key attribute. */
  static AttributeValue argument(String label, KeyAttribute key, String text) {
    ValueType type = ValueType.of(key);
    try {
      return type.read(text);
    } catch (MalformedException e) {
      throw CommandException.badInput(
          label + ": " + e.getMessage(),
          "The key " + Wording.quoted(key.getName()) + " has the type " + type.word() + ".");
    }
  }

  public String name() {
    return table.getName();
  }

  public Keys keys() {
    return new Keys(table.getPartitionKey(), table.hasSortKey() ? table.getSortKey() : null);
  }

  /** Empty if no item expires. */
  public String ttlAttribute() {
    return table.getTtlAttribute();
  }

  public boolean isTtlAttribute(String attribute) {
    return !attribute.isEmpty() && attribute.equals(ttlAttribute());
  }

  public Schema withoutDroppedIndexes() {
    List<IndexDescription> live =
        table.getIndexesList().stream()
            .filter(index -> index.getState() != IndexState.INDEX_STATE_DROPPING)
            .toList();
    return new Schema(table.toBuilder().clearIndexes().addAllIndexes(live).build());
  }

  IndexDescription index(String name) {
    for (IndexDescription index : table.getIndexesList()) {
      if (index.getName().equals(name)) {
        return index;
      }
    }
    throw CommandException.badInput(
        "table " + table.getName() + " has no index " + Wording.quoted(name),
        "See `chord table describe " + table.getName() + "`.");
  }

  /** The type that the table or an index wants this attribute to have, if any does. */
  public Optional<ValueType> typeOf(String attribute) {
    return Stream.concat(keys().all().stream(), indexKeys().stream())
        .filter(key -> key.getName().equals(attribute))
        .map(ValueType::of)
        .findFirst();
  }

  /**
   * The values of the item's key. It refuses what the ring would, so that an import stops at a bad
   * item before it has sent the ones after it.
   */
  public List<AttributeValue> keyOf(AttributeMap item) throws MalformedException {
    List<AttributeValue> values = primaryKeyOf(item);
    for (IndexDescription index : table.getIndexesList()) {
      Keys keys = Keys.of(index);
      for (KeyAttribute key : keys.all()) {
        AttributeValue value = item.getValuesMap().get(key.getName());
        if (value != null && !value.hasNullValue()) {
          check("the index key ", keys, key, value);
        }
      }
    }
    return values;
  }

  /** The same for an item whose values need not fit the indexes. */
  public List<AttributeValue> primaryKeyOf(AttributeMap item) throws MalformedException {
    List<AttributeValue> values = new ArrayList<>();
    for (KeyAttribute key : keys().all()) {
      AttributeValue value = item.getValuesMap().get(key.getName());
      if (value == null) {
        throw new MalformedException("the key " + Wording.quoted(key.getName()) + " is missing");
      }
      check("the key ", keys(), key, value);
      values.add(value);
    }
    // No item is larger in a table than in a message.
    MalformedException.require(
        item.getSerializedSize() <= TableLimits.ITEM_BYTES
            || fits(ItemCodec.item(item.getValuesMap())),
        ItemJson.TOO_LARGE);
    return values;
  }

  private static boolean fits(Item item) {
    return ItemSize.of(item) <= TableLimits.ITEM_BYTES
        || ItemFormat.size(item) <= TableLimits.ITEM_BYTES;
  }

  /** The key of an item, whose other attributes do not matter. */
  public PrimaryKey keyIn(AttributeMap item) throws MalformedException {
    List<AttributeValue> values = primaryKeyOf(item);
    PrimaryKey.Builder key = PrimaryKey.newBuilder().setPartition(values.get(0));
    return (values.size() == 1 ? key : key.setSort(values.get(1))).build();
  }

  private List<KeyAttribute> indexKeys() {
    return table.getIndexesList().stream().flatMap(index -> Keys.of(index).all().stream()).toList();
  }

  private static void check(String role, Keys keys, KeyAttribute key, AttributeValue value)
      throws MalformedException {
    String wanted = ValueType.of(key).word();
    String given = value.getKindCase().name().replace("_VALUE", "").toLowerCase(Locale.ROOT);
    if (!given.equals(wanted)) {
      throw new MalformedException(
          role + Wording.quoted(key.getName()) + " must be of type " + wanted + ", not " + given);
    }
    int limit =
        key.equals(keys.partition()) ? TableLimits.PARTITION_KEY_BYTES : TableLimits.SORT_KEY_BYTES;
    if (value.getStringValueBytes().size() + value.getBinaryValue().size() > limit) {
      throw new MalformedException(
          role
              + Wording.quoted(key.getName())
              + Wording.format(" is over the limit of %,d bytes", limit));
    }
  }
}

package chord.adapter.dynamodb.item;

import static java.util.Objects.requireNonNull;

import chord.adapter.dynamodb.api.ApiException;
import chord.adapter.dynamodb.api.TableView;
import chord.adapter.dynamodb.value.ValueType;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.ItemSize;
import chord.core.table.KeySchema;
import chord.core.table.KeySchema.Part;
import chord.core.table.TableLimits;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * DynamoDB's rules for the keys of tables and indexes, which are stricter than the tables' own. The
 * methods named "match" test names and types, and those named "check" the values.
 */
final class Keys {
  static final String MISMATCH = "The provided key element does not match the schema";
  static final String REPEATED = "Provided list of item keys contains duplicates";

  private static final String NOT_VALID = "One or more parameter values are not valid. ";

  private Keys() {}

  /** The key of an item that matches the schema. */
  static ItemKey of(KeySchema schema, Item item) {
    return new ItemKey(
        requireNonNull(item.get(schema.partition().attribute())),
        schema.sort() == null ? null : item.get(schema.sort().attribute()),
        schema.attributes());
  }

  static void matchKey(KeySchema schema, Item key) {
    if (key.attributes().size() != schema.parts().size() || !has(schema, key)) {
      throw ApiException.validation(MISMATCH);
    }
  }

  /** Whether the item has all the schema's attributes, with their types. */
  static boolean has(KeySchema schema, Item item) {
    return schema.parts().stream().allMatch(part -> fits(part, item.get(part.attribute())));
  }

  static void matchItem(KeySchema schema, Item item) {
    for (Part part : schema.parts()) {
      Attribute value = item.get(part.attribute());
      if (value == null) {
        throw ApiException.invalidParameter("Missing the key " + part.attribute() + " in the item");
      } else if (!fits(part, value)) {
        throw ApiException.invalidParameter(
            "Type mismatch for key %s expected: %s actual: %s"
                .formatted(part.attribute(), typeOf(part), ValueType.of(value)));
      }
    }
  }

  /** An item may lack the key attributes of an index. */
  static void matchIndexKeys(TableView table, Item item) {
    for (TableView.Index index : table.indexes()) {
      for (Part part : index.key().parts()) {
        Attribute value = item.get(part.attribute());
        if (value != null && !fits(part, value)) {
          throw ApiException.invalidParameter(
              "Type mismatch for Index Key %s Expected: %s Actual: %s IndexName: %s"
                  .formatted(part.attribute(), typeOf(part), ValueType.of(value), index.name()));
        }
      }
    }
  }

  /** Tests those of the schema's attributes that the item has. */
  static void checkKey(KeySchema schema, Item item) {
    for (Part part : schema.parts()) {
      Attribute value = item.get(part.attribute());
      if (value == null || !fits(part, value)) {
        continue;
      }
      if (ItemSize.of(value) == 0) {
        throw ApiException.validation(NOT_VALID + isEmpty(part) + " Key: " + part.attribute());
      } else if (ItemSize.of(value) > limitOf(schema, part)) {
        throw ApiException.invalidParameter(
            part.equals(schema.partition())
                ? "Size of hashkey has exceeded the maximum size limit of2048 bytes"
                : "Aggregated size of all range keys has exceeded the size limit of 1024 bytes");
      }
    }
  }

  /**
   * Tests the values that a write gives to the keys of indexes.
   *
   * @param byUpdate whether an update assigns them, for which DynamoDB has other words
   */
  static void checkIndexKeys(TableView table, Item item, boolean byUpdate) {
    for (TableView.Index index : table.indexes()) {
      for (Part part : index.key().parts()) {
        Attribute value = item.get(part.attribute());
        if (value == null || !fits(part, value)) {
          continue;
        }
        int size = ItemSize.of(value);
        int limit = limitOf(index.key(), part);
        if (size == 0) {
          throw ApiException.validation(NOT_VALID + isEmpty(index, part, byUpdate));
        } else if (size > limit) {
          throw ApiException.invalidParameter(
              "Size limit exceeded for Index Key %s Actual Size: %s bytes Max Size: %s bytes IndexName: %s"
                  .formatted(part.attribute(), size, limit, index.name()));
        }
      }
    }
  }

  /** Refuses a batch or a transaction that names an item twice. */
  static void refuseRepeats(
      List<? extends Target> targets, Map<String, TableView> views, String message) {
    Set<Map.Entry<String, ItemKey>> seen = new HashSet<>();
    for (Target target : targets) {
      if (!seen.add(Map.entry(target.table(), of(target.in(views).key(), target.item())))) {
        throw ApiException.validation(message);
      }
    }
  }

  private static boolean fits(Part part, @Nullable Attribute value) {
    return value != null && KeySchema.Type.of(value) == part.type();
  }

  private static int limitOf(KeySchema schema, Part part) {
    return part.equals(schema.partition())
        ? TableLimits.PARTITION_KEY_BYTES
        : TableLimits.SORT_KEY_BYTES;
  }

  private static ValueType typeOf(Part part) {
    return switch (part.type()) {
      case STRING -> ValueType.S;
      case NUMBER -> ValueType.N;
      case BINARY -> ValueType.B;
    };
  }

  private static String isEmpty(Part part) {
    return "The AttributeValue for a key attribute cannot contain an empty %s value."
        .formatted(part.type() == KeySchema.Type.STRING ? "string" : "binary");
  }

  private static String isEmpty(TableView.Index index, Part part, boolean byUpdate) {
    return byUpdate
        ? "The update expression attempted to update a secondary index key to a value that is not supported. "
            + isEmpty(part)
        : "A value specified for a secondary index key is not supported. %s IndexName: %s, IndexKey: %s"
            .formatted(isEmpty(part), index.name(), part.attribute());
  }
}

package chord.core.table.format;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.replication.Key;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.ItemSize;
import chord.core.table.KeySchema;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where tables keep their records. The point is the hash of the name, so one partition is one
 * sorted run in one group.
 *
 * <pre>
 *             space  name                sort key
 * item        1      keyspace:8 partition  [sort]
 * entry       2      keyspace:8 partition  [sort] itemPartition [itemSort]
 * definition  3      "tables"            the table's name
 * </pre>
 *
 * Key values are written by {@link Collation}.
 */
public final class TableKeys {
  public static final int ITEMS = Key.ITEMS;
  public static final int ENTRIES = Key.ENTRIES;
  public static final int DEFINITIONS = 3;

  /** Before the first definition. All are at its point, so that they can be listed. */
  public static final Key CATALOG = at(DEFINITIONS, Bytes.utf8("tables"));

  private TableKeys() {}

  public static Key definition(String table) {
    return CATALOG.withSortKey(Bytes.utf8(table));
  }

  /** The name in a definition's key. */
  public static String tableOf(Key definition) {
    return definition.sortKey().toString();
  }

  public static int space(Keyspace keyspace) {
    return keyspace.isIndex() ? ENTRIES : ITEMS;
  }

  /** What the names of all the keyspace's records begin with. */
  public static Bytes prefix(long keyspace) {
    return Bytes.wrap(ByteBuffer.allocate(Long.BYTES).putLong(keyspace).array());
  }

  /** The id of an item's or entry's keyspace. Zero, which is no id, if the key is too short. */
  public static long keyspaceOf(Key key) {
    return key.name().size() < Long.BYTES ? 0 : ByteBuffer.wrap(key.name().unwrap()).getLong();
  }

  /** The least key of a partition. */
  public static Key partition(Keyspace keyspace, Attribute value) {
    return at(space(keyspace), join(prefix(keyspace.id()), Collation.of(value)));
  }

  /** The value of an item's or entry's partition key. */
  public static Attribute partitionOf(Key key) {
    Parsing.require(key.name().size() > Long.BYTES, "a key names no partition");
    return Collation.read(slice(key.name(), Long.BYTES, key.name().size()).unwrap());
  }

  /** The values must fit the table's schema. */
  public static Key item(Keyspace items, ItemKey key) {
    Key partition = partition(items, key.partition());
    return key.sort() == null ? partition : partition.withSortKey(Collation.of(key.sort()));
  }

  /** The item's entry in the index; null if an attribute is missing or does not fit. */
  public static @Nullable Key entry(Keyspace index, Key itemKey, @Nullable Item item) {
    List<Attribute> values = new ArrayList<>(2);
    for (KeySchema.Part part : index.key().parts()) {
      Attribute value = item == null ? null : item.get(part.attribute());
      if (value == null
          || KeySchema.Type.of(value) != part.type()
          || ItemSize.of(value) > index.key().mostBytes(part)) {
        return null;
      }
      values.add(value);
    }
    Parsing.require(itemKey.name().size() >= Long.BYTES, "a key names no keyspace");
    Bytes owner = join(slice(itemKey.name(), Long.BYTES, itemKey.name().size()), itemKey.sortKey());
    return partition(index, values.get(0))
        .withSortKey(values.size() == 1 ? owner : join(Collation.of(values.get(1)), owner));
  }

  /** The key of the item that an entry was written for. */
  public static Key itemOf(Keyspace items, Keyspace index, Key entry) {
    Bytes sort = entry.sortKey();
    int start = index.key().sort() == null ? 0 : Collation.end(sort.unwrap(), 0);
    int end = Collation.end(sort.unwrap(), start);
    return at(ITEMS, join(prefix(items.id()), slice(sort, start, end)))
        .withSortKey(slice(sort, end, sort.size()));
  }

  private static Key at(int space, Bytes name) {
    return new Key(Point.hash(name.unwrap()), space, name, Bytes.EMPTY);
  }

  private static Bytes join(Bytes head, Bytes tail) {
    ByteBuffer out = ByteBuffer.allocate(head.size() + tail.size());
    return Bytes.wrap(out.put(head.unwrap()).put(tail.unwrap()).array());
  }

  private static Bytes slice(Bytes bytes, int from, int to) {
    return Bytes.wrap(Arrays.copyOfRange(bytes.unwrap(), from, to));
  }
}

package chord.core.table;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The attributes by which a table or an index spreads its items, and orders each partition. */
public record KeySchema(Part partition, @Nullable Part sort) {
  /** The types that a key attribute can have. */
  public enum Type {
    STRING,
    NUMBER,
    BINARY;

    /** The type of the value; null if no key can be made of it. */
    public static @Nullable Type of(Attribute value) {
      if (value instanceof Attribute.Text) {
        return STRING;
      } else if (value instanceof Attribute.Decimal) {
        return NUMBER;
      }
      return value instanceof Attribute.Binary ? BINARY : null;
    }
  }

  /** One key attribute. */
  public record Part(String attribute, Type type) {}

  /** The partition key, and then the sort key if there is one. */
  public List<Part> parts() {
    return sort == null ? List.of(partition) : List.of(partition, sort);
  }

  /** The names of its {@link #parts}. */
  public List<String> attributes() {
    return sort == null
        ? List.of(partition.attribute())
        : List.of(partition.attribute(), sort.attribute());
  }

  /** The size limit of one of its parts. */
  public int mostBytes(Part part) {
    return part.equals(partition) ? TableLimits.PARTITION_KEY_BYTES : TableLimits.SORT_KEY_BYTES;
  }

  /** The values that an item has for this key. It must have them. */
  public ItemKey of(Item item) {
    return new ItemKey(
        Objects.requireNonNull(item.get(partition.attribute())),
        sort == null ? null : item.get(sort.attribute()));
  }

  /** Whether the attribute may hold a number: it is no part of this key, or a part of that type. */
  public boolean admitsNumberIn(String attribute) {
    return parts().stream()
        .noneMatch(part -> part.attribute().equals(attribute) && part.type() != Type.NUMBER);
  }
}

package chord.core.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values that name one item.
 *
 * @param sort null exactly if the table has no sort key
 * @param names the values' attributes; empty if the caller goes by their order alone. A caller that
 *     took the order from a cached definition gives them, since the table may have been made anew
 */
public record ItemKey(Attribute partition, @Nullable Attribute sort, List<String> names) {
  public ItemKey(Attribute partition, @Nullable Attribute sort) {
    this(partition, sort, List.of());
  }

  /** The same values in the order of this schema; null if it has other attributes. */
  public @Nullable ItemKey orderedBy(KeySchema schema) {
    if (names.isEmpty() || names.equals(schema.attributes())) {
      return this;
    }
    return sort != null && List.of(names.get(1), names.get(0)).equals(schema.attributes())
        ? new ItemKey(/* partition= */ sort, /* sort= */ partition, schema.attributes())
        : null;
  }

  public List<Attribute> values() {
    return sort == null ? List.of(partition) : List.of(partition, sort);
  }
}

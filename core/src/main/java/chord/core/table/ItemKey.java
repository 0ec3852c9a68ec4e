package chord.core.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values that name one item.
 *
 * @param sort null exactly if the table has no sort key
 */
public record ItemKey(Attribute partition, @Nullable Attribute sort) {
  public List<Attribute> values() {
    return sort == null ? List.of(partition) : List.of(partition, sort);
  }
}

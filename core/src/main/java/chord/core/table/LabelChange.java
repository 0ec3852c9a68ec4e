package chord.core.table;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A change to a table's labels, which is made whole or not at all. Labels are named texts that
 * clients keep with a table, and that mean nothing to the ring.
 *
 * @param remove names to remove, whether or not they are there; done before {@code set}
 * @param expected all the labels that the table must have now; null for any
 */
public record LabelChange(
    Map<String, String> set, List<String> remove, @Nullable Map<String, String> expected) {
  public static final LabelChange NONE = new LabelChange(Map.of(), List.of());

  public LabelChange(Map<String, String> set, List<String> remove) {
    this(set, remove, null);
  }

  /** The labels afterwards, in the order of their names. */
  public Map<String, String> applyTo(Map<String, String> labels) {
    Map<String, String> changed = new TreeMap<>(labels);
    remove.forEach(changed::remove);
    changed.putAll(set);
    return Collections.unmodifiableMap(changed);
  }
}

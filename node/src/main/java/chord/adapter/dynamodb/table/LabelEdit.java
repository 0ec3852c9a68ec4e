package chord.adapter.dynamodb.table;

import chord.core.table.LabelChange;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A table's labels, while a call changes them. */
final class LabelEdit {
  private final Map<String, String> before;
  private final Map<String, String> after;

  LabelEdit(Map<String, String> before) {
    this.before = before;
    this.after = new TreeMap<>(before);
  }

  void set(String name, String value) {
    after.put(name, value);
  }

  void remove(String name) {
    after.remove(name);
  }

  /** The labels as they will be. */
  Map<String, String> result() {
    return Map.copyOf(after);
  }

  /** The change, which is made only if the labels are still those that it began with. */
  LabelChange toChange() {
    Map<String, String> set = new TreeMap<>(after);
    set.entrySet().removeAll(before.entrySet());
    List<String> removed =
        before.keySet().stream().filter(name -> !after.containsKey(name)).toList();
    return new LabelChange(set, removed, before);
  }
}

package chord.core.table.eval;

import chord.core.table.Attribute;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.MapOf;
import chord.core.table.ItemPath.Element;
import chord.core.table.ItemPath.Name;
import chord.core.table.ItemPath.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A value in the middle of an update. Edits to a map or a list are kept beside it until the end, so
 * the elements of a list keep their indexes, and each is copied once however many edits it gets.
 */
final class Draft {
  /** The value without its edits, which never change its type. */
  private final Attribute original;

  /** Null for a child that has been removed. */
  private final Map<Step, @Nullable Draft> edits = new LinkedHashMap<>();

  Draft(Attribute original) {
    this.original = original;
  }

  Attribute original() {
    return original;
  }

  /** Whether it is a map and the step a name, or a list and the step an index. */
  boolean takes(Step step) {
    return step instanceof Name ? original instanceof MapOf : original instanceof ListOf;
  }

  /** What is at that step now, open to edits; null if nothing is. */
  @Nullable Draft child(Step step) {
    Attribute value = step.in(original);
    if (value != null && !edits.containsKey(step)) {
      set(step, value);
    }
    return edits.get(step);
  }

  /** Needs a step that it {@link #takes}. Null removes the child. */
  void set(Step step, @Nullable Attribute value) {
    edits.put(step, value == null ? null : new Draft(value));
  }

  /** The value with all its edits. */
  Attribute build() {
    if (edits.isEmpty()) {
      return original;
    }
    return original instanceof MapOf map ? buildMap(map) : buildList((ListOf) original);
  }

  private MapOf buildMap(MapOf map) {
    Map<String, Attribute> values = new LinkedHashMap<>(map.values());
    for (Step step : edits.keySet()) {
      values.compute(((Name) step).name(), (name, old) -> buildChild(step));
    }
    return new MapOf(values);
  }

  private ListOf buildList(ListOf list) {
    List<@Nullable Attribute> values = new ArrayList<>(list.values());
    List<Element> edited =
        edits.keySet().stream()
            .map(Element.class::cast)
            .sorted(Comparator.comparingInt(Element::index))
            .toList();
    for (Element element : edited) {
      if (element.index() < list.values().size()) {
        values.set(element.index(), buildChild(element));
      } else {
        values.add(buildChild(element));
      }
    }
    return new ListOf(values.stream().filter(Objects::nonNull).toList());
  }

  private @Nullable Attribute buildChild(Step step) {
    Draft child = edits.get(step);
    return child == null ? null : child.build();
  }
}

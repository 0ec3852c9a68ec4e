package chord.core.table;

import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.MapOf;
import chord.core.table.ItemPath.Element;
import chord.core.table.ItemPath.Name;
import chord.core.table.ItemPath.Step;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The parts of an item that a reader wants. Each keeps its place in the maps around it, and the
 * chosen elements of a list close up in their order. A path that finds nothing adds nothing, and
 * paths may overlap.
 *
 * @param paths empty for the whole item
 */
public record Projection(List<ItemPath> paths) {
  public static final Projection ALL = new Projection(List.of());

  public Projection {
    paths = List.copyOf(paths);
  }

  public boolean isAll() {
    return paths.isEmpty();
  }

  public Item apply(Item item) {
    return compile().apply(item);
  }

  /** The same as {@link #apply}, at a cost for each item that does not grow with the paths. */
  public UnaryOperator<Item> compile() {
    if (isAll()) {
      return UnaryOperator.identity();
    }
    Choice root = new Choice();
    for (ItemPath path : paths) {
      Choice choice = root.child(new Name(path.attribute()));
      for (Step step : path.steps()) {
        choice = choice.child(step);
      }
      choice.whole = true;
    }
    return item -> new Item(root.fields(item.attributes()));
  }

  /** What is wanted of one value: a node in the trie of the paths. */
  private static final class Choice {
    private final Map<String, Choice> names = new HashMap<>();
    private final TreeMap<Element, Choice> elements =
        new TreeMap<>(Comparator.comparingInt(Element::index));
    private boolean whole;

    Choice child(Step step) {
      return step instanceof Name name
          ? names.computeIfAbsent(name.name(), absent -> new Choice())
          : elements.computeIfAbsent((Element) step, absent -> new Choice());
    }

    Map<String, Attribute> fields(Map<String, Attribute> all) {
      Map<String, Attribute> chosen = new LinkedHashMap<>();
      all.forEach(
          (name, value) -> {
            Choice choice = names.get(name);
            Attribute part = choice == null ? null : choice.of(value);
            if (part != null) {
              chosen.put(name, part);
            }
          });
      return chosen;
    }

    /** Null if the value has none of the parts. */
    @Nullable Attribute of(Attribute value) {
      if (whole) {
        return value;
      } else if (value instanceof MapOf map) {
        Map<String, Attribute> chosen = fields(map.values());
        return chosen.isEmpty() ? null : new MapOf(chosen);
      } else if (value instanceof ListOf list) {
        List<Attribute> chosen =
            elements.subMap(new Element(0), new Element(list.values().size())).entrySet().stream()
                .map(each -> each.getValue().of(list.values().get(each.getKey().index())))
                .filter(Objects::nonNull)
                .toList();
        return chosen.isEmpty() ? null : new ListOf(chosen);
      }
      return null;
    }
  }
}

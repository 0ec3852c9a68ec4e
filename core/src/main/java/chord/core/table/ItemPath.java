package chord.core.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A place in an item: a top-level attribute, and the steps from there into maps and lists. Names
 * are literal, so a dot in one is part of the name.
 */
public record ItemPath(String attribute, List<Step> steps) implements Operand {
  /** One level down. */
  public sealed interface Step {
    /** What is there; null if nothing is, or if the parent is of another type. */
    @Nullable Attribute in(@Nullable Attribute parent);
  }

  /** The value with this name in a map. */
  public record Name(String name) implements Step {
    @Override
    public @Nullable Attribute in(@Nullable Attribute parent) {
      return parent instanceof Attribute.MapOf map ? map.values().get(name) : null;
    }
  }

  /** The element at this index of a list, counted from 0. */
  public record Element(int index) implements Step {
    @Override
    public @Nullable Attribute in(@Nullable Attribute parent) {
      return parent instanceof Attribute.ListOf list && index < list.values().size()
          ? list.values().get(index)
          : null;
    }
  }

  public ItemPath {
    steps = List.copyOf(steps);
  }

  public static ItemPath of(String attribute, Step... steps) {
    return new ItemPath(attribute, List.of(steps));
  }

  /** The value at this place; null if the item has none there. */
  public @Nullable Attribute in(Item item) {
    Attribute value = item.get(attribute);
    for (Step step : steps) {
      value = step.in(value);
    }
    return value;
  }

  /** Whether the two are the same place, or one lies inside the other. */
  public boolean overlaps(ItemPath other) {
    int shared = Math.min(steps.size(), other.steps.size());
    return prefix(shared).equals(other.prefix(shared));
  }

  /** The place that the first so many steps reach. */
  public ItemPath prefix(int count) {
    return new ItemPath(attribute, steps.subList(0, count));
  }

  /** For a message, on one line: {@code a.b[2]}, with quotes round a name that is not a word. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(spell(attribute));
    for (Step step : steps) {
      text.append(
          step instanceof Name field
              ? "." + spell(field.name())
              : "[" + ((Element) step).index() + "]");
    }
    return text.codePointCount(0, text.length()) > TableLimits.NAME_BYTES
        ? text.substring(0, text.offsetByCodePoints(0, TableLimits.NAME_BYTES)) + "..."
        : text.toString();
  }

  private static String spell(String name) {
    return name.matches("[\\p{L}\\p{N}_-]+") ? name : '"' + name.replaceAll("\\p{Cc}", "?") + '"';
  }
}

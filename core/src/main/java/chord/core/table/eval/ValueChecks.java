package chord.core.table.eval;

import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.ItemPath;
import chord.core.table.ItemSize;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.format.ItemFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Validates the items, values and paths of one request. It keeps their size and the first fault.
 */
final class ValueChecks {
  /** A step is an object of its own, however short its name. */
  private static final int STEP_BYTES = 16;

  private @Nullable Refused refusal;
  private long bytes;
  private long size;

  @Nullable Refused refusal() {
    return refusal;
  }

  /** What they take in their stored form, which stands for the memory that they hold. */
  long bytes() {
    return bytes;
  }

  /** What limits count: for each, the less of that and its {@link ItemSize}. */
  long size() {
    return size;
  }

  /** Checks an item, whose {@link ItemSize} must also be at most {@code maxSize}. */
  void item(Item item, int maxSize) {
    fields(item.attributes(), 0);
    if (refusal != null) {
      return;
    }
    int reckoned = ItemSize.of(item);
    int counted = count(ItemFormat.size(item), reckoned);
    if (counted > TableLimits.ITEM_BYTES) {
      String rule = "the item has %s bytes; the limit is %s (400 KB)";
      refuse(Reason.ITEM_TOO_LARGE, rule, counted, TableLimits.ITEM_BYTES);
    } else if (reckoned > maxSize) {
      refuse(Reason.ITEM_TOO_LARGE, "the item has %s bytes; the limit is %s", reckoned, maxSize);
    }
  }

  void constant(Attribute value) {
    value(value, 0);
    if (refusal == null) {
      count(ItemFormat.encode(value).size(), ItemSize.of(value));
    }
  }

  void path(ItemPath path) {
    if (path.steps().size() > TableLimits.DEPTH) {
      refuse(Reason.TOO_DEEP, "a path goes at most %s levels into an attribute", TableLimits.DEPTH);
    }
    text(path.attribute());
    int names = path.attribute().length();
    for (ItemPath.Step step : path.steps()) {
      if (step instanceof ItemPath.Name name) {
        text(name.name());
        names += name.name().length();
      } else if (step instanceof ItemPath.Element element && element.index() < 0) {
        refuse(Reason.INVALID, "the index of an element cannot be negative");
      }
    }
    count(names + STEP_BYTES * path.steps().size(), names);
  }

  /** Charges for memory that no limit on size counts. */
  void hold(int overhead) {
    bytes += overhead;
  }

  void text(String text) {
    refuse(refusal == null ? Refusals.ofText(text) : null);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  void refuse(Reason reason, String format, Object... arguments) {
    if (refusal == null) {
      refusal = new Refused(reason, format.formatted(arguments));
    }
  }

  private void refuse(@Nullable Refused fault) {
    refusal = refusal == null ? fault : refusal;
  }

  private int count(int stored, int reckoned) {
    bytes += stored;
    size += Math.min(stored, reckoned);
    return Math.min(stored, reckoned);
  }

  private void fields(Map<String, Attribute> fields, int depth) {
    fields.forEach(
        (name, value) -> {
          text(name);
          value(value, depth);
        });
  }

  private void value(Attribute value, int depth) {
    if (value instanceof Attribute.Text text) {
      text(text.value());
    } else if (value instanceof Attribute.Decimal number) {
      refuse(Refusals.ofNumber(number));
    } else if (depth == TableLimits.DEPTH
        && (value instanceof Attribute.ListOf
            || value instanceof Attribute.MapOf
            || value instanceof Attribute.SetOf)) {
      refuse(Reason.TOO_DEEP, "lists, maps and sets nest at most %s deep", TableLimits.DEPTH);
    } else if (value instanceof Attribute.SetOf set) {
      if (set.members().isEmpty()) {
        refuse(Reason.INVALID, "a set needs at least one member");
      }
      set.members().forEach(member -> value(member, depth + 1));
    } else if (value instanceof Attribute.ListOf list) {
      list.values().forEach(element -> value(element, depth + 1));
    } else if (value instanceof Attribute.MapOf map) {
      fields(map.values(), depth + 1);
    }
  }
}

package chord.sim.cluster;

import chord.core.table.Attribute;
import chord.core.table.Attribute.Binary;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.MapOf;
import chord.core.table.Attribute.SetOf;
import chord.core.table.Attribute.Text;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemCondition.Comparison;
import chord.core.table.ItemCondition.Operator;
import chord.core.table.ItemKey;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import chord.core.table.KeySchema.Part;
import chord.core.table.Operand;
import chord.core.table.SortRange;
import chord.core.table.SortRange.Bound;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A table as a map, queried by filtering and sorting. It shares no logic with the real one. */
final class TableModel {
  private final KeySchema schema;
  private final Map<ItemKey, Item> items = new LinkedHashMap<>();

  TableModel(KeySchema schema) {
    this.schema = schema;
  }

  Item get(ItemKey key) {
    return items.get(key);
  }

  /** Null deletes. */
  void set(ItemKey key, Item item) {
    items.compute(key, (same, old) -> item);
  }

  Map<String, Attribute> keyAttributes(ItemKey key) {
    Map<String, Attribute> attributes = new LinkedHashMap<>();
    attributes.put(schema.partition().attribute(), key.partition());
    if (schema.sort() != null) {
      attributes.put(schema.sort().attribute(), key.sort());
    }
    return attributes;
  }

  List<Item> scan(ItemCondition filter) {
    return items.values().stream().filter(item -> passes(item, filter)).toList();
  }

  /** Ties in an index go by the table's key. */
  List<Item> query(
      KeySchema key,
      Attribute partition,
      SortRange range,
      boolean descending,
      ItemCondition filter) {
    Comparator<Item> order = Comparator.comparingInt(item -> 0);
    for (Part part : Stream.concat(key.parts().stream(), schema.parts().stream()).toList()) {
      order = order.thenComparing(item -> item.get(part.attribute()), TableModel::compare);
    }
    return scan(filter).stream()
        .filter(item -> partition.equals(item.get(key.partition().attribute())))
        .filter(item -> key.sort() == null || isWithin(item.get(key.sort().attribute()), range))
        .sorted(descending ? order.reversed() : order)
        .toList();
  }

  static boolean passes(Item item, ItemCondition filter) {
    if (filter instanceof ItemCondition.And and) {
      return and.conditions().stream().allMatch(each -> passes(item, each));
    } else if (filter instanceof ItemCondition.Or or) {
      return or.conditions().stream().anyMatch(each -> passes(item, each));
    } else if (filter instanceof ItemCondition.Not not) {
      return !passes(item, not.condition());
    } else if (filter instanceof ItemCondition.Exists exists) {
      return places(item).containsKey(exists.path());
    }
    return passesTest(item, filter);
  }

  private static boolean passesTest(Item item, ItemCondition test) {
    if (test instanceof ItemCondition.HasType typed) {
      Attribute value = valueOf(typed.value(), item);
      return value != null && value.type() == typed.type();
    } else if (test instanceof ItemCondition.In in) {
      return in.candidates().stream()
          .anyMatch(each -> passes(item, new Comparison(each, Operator.EQUAL, in.value())));
    } else if (test instanceof ItemCondition.Between range) {
      return passes(item, new Comparison(range.low(), Operator.AT_MOST, range.value()))
          && passes(item, new Comparison(range.high(), Operator.AT_LEAST, range.value()));
    }
    Comparison comparison = (Comparison) test;
    Attribute left = valueOf(comparison.left(), item);
    Attribute right = valueOf(comparison.right(), item);
    return left != null && right != null && passes(left, comparison.operator(), right);
  }

  private static Attribute valueOf(Operand operand, Item item) {
    if (!(operand instanceof Operand.Size size)) {
      return operand instanceof Attribute constant ? constant : places(item).get(operand);
    }
    Attribute value = places(item).get(size.path());
    if (value instanceof Text || value instanceof Binary) {
      return Decimal.of(text(value).length());
    } else if (value instanceof MapOf map) {
      return Decimal.of(map.values().size());
    }
    return elements(value) == null ? null : Decimal.of(elements(value).size());
  }

  /** Null unless it is a list or a set. */
  static List<Attribute> elements(Attribute value) {
    if (value instanceof SetOf set) {
      return set.members();
    }
    return value instanceof ListOf list ? list.values() : null;
  }

  /** Every value of the item, by its path. */
  private static Map<ItemPath, Attribute> places(Item item) {
    Map<ItemPath, Attribute> places = new LinkedHashMap<>();
    if (item != null) {
      item.attributes().forEach((name, value) -> collect(ItemPath.of(name), value, places));
    }
    return places;
  }

  private static void collect(ItemPath path, Attribute value, Map<ItemPath, Attribute> places) {
    places.put(path, value);
    if (value instanceof MapOf map) {
      map.values()
          .forEach((name, child) -> collect(below(path, new ItemPath.Name(name)), child, places));
    } else if (value instanceof ListOf list) {
      for (int i = 0; i < list.values().size(); i++) {
        collect(below(path, new ItemPath.Element(i)), list.values().get(i), places);
      }
    }
  }

  private static ItemPath below(ItemPath path, ItemPath.Step step) {
    return new ItemPath(
        path.attribute(), Stream.concat(path.steps().stream(), Stream.of(step)).toList());
  }

  private static boolean passes(Attribute value, Operator operator, Attribute operand) {
    boolean bytes = value instanceof Text || value instanceof Binary;
    boolean alike = (bytes || value instanceof Decimal) && value.getClass() == operand.getClass();
    return switch (operator) {
      case EQUAL -> operand.equals(value);
      case LESS -> alike && compare(value, operand) < 0;
      case AT_MOST -> alike && compare(value, operand) <= 0;
      case GREATER -> alike && compare(value, operand) > 0;
      case AT_LEAST -> alike && compare(value, operand) >= 0;
      case PREFIX -> alike && bytes && text(value).startsWith(text(operand));
      case CONTAINS ->
          elements(value) != null
              ? elements(value).contains(operand)
              : alike && bytes && text(value).contains(text(operand));
    };
  }

  private static boolean isWithin(Attribute value, SortRange range) {
    return value != null
        && isOnSide(value, range.from(), 1)
        && isOnSide(value, range.to(), -1)
        && (range.prefix() == null || text(value).startsWith(text(range.prefix())));
  }

  private static boolean isOnSide(Attribute value, Bound bound, int side) {
    return bound == null
        || (value.equals(bound.value())
            ? bound.inclusive()
            : side * compare(value, bound.value()) > 0);
  }

  /** UTF-8 sorts as code points do. */
  private static int compare(Attribute left, Attribute right) {
    return left instanceof Decimal number
        ? number.value().compareTo(((Decimal) right).value())
        : Arrays.compare(text(left).codePoints().toArray(), text(right).codePoints().toArray());
  }

  private static String text(Attribute value) {
    return value instanceof Binary binary
        ? new String(binary.value().unwrap(), StandardCharsets.ISO_8859_1)
        : ((Text) value).value();
  }
}

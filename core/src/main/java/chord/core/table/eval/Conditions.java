package chord.core.table.eval;

import chord.core.id.Bytes;
import chord.core.replication.Stamp;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Binary;
import chord.core.table.Attribute.Text;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemCondition.Operator;
import chord.core.table.Operand;
import chord.core.table.ValueOrder;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Evaluates filters, and the conditions of writes. No test takes more than linear time. */
public final class Conditions {
  private static final Item ABSENT = new Item(Map.of());

  private Conditions() {}

  /** The item and its version are both null if there is none. */
  public static boolean isMet(Expectation expected, @Nullable Item item, @Nullable Stamp version) {
    return expected.presence()
            != (item == null ? Expectation.Presence.PRESENT : Expectation.Presence.ABSENT)
        && (expected.version() == null || expected.version().equals(version))
        && holds(expected.condition(), item == null ? ABSENT : item);
  }

  public static boolean holds(ItemCondition condition, Item item) {
    if (condition instanceof ItemCondition.And and) {
      return !anyGives(false, and.conditions(), item);
    } else if (condition instanceof ItemCondition.Or or) {
      return anyGives(true, or.conditions(), item);
    } else if (condition instanceof ItemCondition.Not not) {
      return !holds(not.condition(), item);
    } else if (condition instanceof ItemCondition.Exists exists) {
      return exists.path().in(item) != null;
    } else if (condition instanceof ItemCondition.HasType test) {
      Attribute value = Operands.find(test.value(), item);
      return value != null && value.type() == test.type();
    } else if (condition instanceof ItemCondition.Between between) {
      return compares(between.value(), Operator.AT_LEAST, between.low(), item)
          && compares(between.value(), Operator.AT_MOST, between.high(), item);
    } else if (condition instanceof ItemCondition.In in) {
      return isAmong(Operands.find(in.value(), item), in.candidates(), item);
    }
    ItemCondition.Comparison comparison = (ItemCondition.Comparison) condition;
    return compares(comparison.left(), comparison.operator(), comparison.right(), item);
  }

  /** A loop, since a stream would take many frames of the stack for each level of the tree. */
  private static boolean anyGives(boolean answer, List<ItemCondition> conditions, Item item) {
    for (ItemCondition condition : conditions) {
      if (holds(condition, item) == answer) {
        return true;
      }
    }
    return false;
  }

  /** A large part of the item is compared once, however many candidates name it. */
  private static boolean isAmong(@Nullable Attribute value, List<Operand> candidates, Item item) {
    Set<Attribute> tried = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Operand operand : candidates) {
      Attribute candidate = Operands.find(operand, item);
      if (candidate != null && tried.add(candidate) && candidate.equals(value)) {
        return true;
      }
    }
    return false;
  }

  private static boolean compares(Operand first, Operator operator, Operand second, Item item) {
    Attribute left = Operands.find(first, item);
    Attribute right = Operands.find(second, item);
    if (left == null || right == null) {
      return false;
    }
    boolean ordered = ValueOrder.areComparable(left, right);
    return switch (operator) {
      case EQUAL -> left.equals(right);
      case LESS -> ordered && ValueOrder.compare(left, right) < 0;
      case AT_MOST -> ordered && ValueOrder.compare(left, right) <= 0;
      case GREATER -> ordered && ValueOrder.compare(left, right) > 0;
      case AT_LEAST -> ordered && ValueOrder.compare(left, right) >= 0;
      case PREFIX -> mayHold(left, right) && bytes(left).startsWith(bytes(right));
      case CONTAINS -> contains(left, right);
    };
  }

  private static boolean contains(Attribute whole, Attribute part) {
    if (whole instanceof Attribute.ListOf list) {
      return list.values().contains(part);
    } else if (whole instanceof Attribute.SetOf set) {
      return set.contains(part);
    }
    return mayHold(whole, part) && contains(bytes(whole).unwrap(), bytes(part).unwrap());
  }

  /** Text is measured before it is encoded, so that a long constant costs a small item nothing. */
  private static boolean mayHold(Attribute whole, Attribute part) {
    return whole instanceof Text text
        ? part instanceof Text sought && sought.value().length() <= text.value().length()
        : whole instanceof Binary && part instanceof Binary;
  }

  private static Bytes bytes(Attribute value) {
    return value instanceof Text text ? Bytes.utf8(text.value()) : ((Binary) value).value();
  }

  /** Knuth-Morris-Pratt. The library's search is quadratic at worst, and this runs on the loop. */
  private static boolean contains(byte[] whole, byte[] part) {
    if (part.length > whole.length) {
      return false;
    }
    int[] borders = new int[part.length];
    for (int i = 1; i < part.length; i++) {
      borders[i] = extend(part, borders, borders[i - 1], part[i]);
    }
    int matched = 0;
    for (int i = 0; i < whole.length && matched < part.length; i++) {
      matched = extend(part, borders, matched, whole[i]);
    }
    return matched == part.length;
  }

  private static int extend(byte[] part, int[] borders, int matched, byte next) {
    int length = matched;
    while (length > 0 && part[length] != next) {
      length = borders[length - 1];
    }
    return part[length] == next ? length + 1 : 0;
  }
}

package chord.core.table.eval;

import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Item;
import chord.core.table.ItemPath;
import chord.core.table.ItemSize;
import chord.core.table.Operand;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Works out the operands of one update. It counts what they copy from the item, since a short
 * update could otherwise make a great many copies of a large value before the result is refused.
 */
final class Operands {
  private final Item old;
  private long copied;

  Operands(Item old) {
    this.old = old;
  }

  /** The value of a constant, a path or a size, which is all that a test takes; null if none. */
  static @Nullable Attribute find(Operand operand, Item item) {
    if (operand instanceof Attribute constant) {
      return constant;
    } else if (operand instanceof ItemPath path) {
      return path.in(item);
    }
    return operand instanceof Operand.Size size ? Operand.Size.of(size.path().in(item)) : null;
  }

  Attribute valueOf(Operand operand) throws CannotUpdateException {
    if (operand instanceof Attribute constant) {
      return constant;
    } else if (operand instanceof ItemPath path) {
      return copy(at(path));
    } else if (operand instanceof Operand.Size size) {
      Attribute value = at(size.path());
      Attribute count = Operand.Size.of(value);
      if (count == null) {
        throw wrongType(size.path(), value, "one that has a size");
      }
      return count;
    } else if (operand instanceof Operand.IfMissing choice) {
      return valueOf(choice.path().in(old) == null ? choice.fallback() : choice.path());
    } else if (operand instanceof Operand.Sum sum) {
      return exact(number(sum.left()).add(number(sum.right())));
    } else if (operand instanceof Operand.Difference difference) {
      return exact(number(difference.left()).subtract(number(difference.right())));
    }
    List<Attribute> elements = new ArrayList<>();
    appendTo(elements, operand);
    return new ListOf(elements);
  }

  /** Counts a value of the item as copied. */
  <T extends Attribute> T copy(T value) throws CannotUpdateException {
    copied += ItemSize.of(value);
    if (copied > TableLimits.COPIED_BYTES) {
      throw new CannotUpdateException(
          Reason.ITEM_TOO_LARGE, "an update copies at most 2 MiB of the item's values");
    }
    return value;
  }

  /** The result of arithmetic, which is never rounded. */
  static Decimal exact(BigDecimal result) throws CannotUpdateException {
    Decimal number = new Decimal(result);
    Refused refusal = Refusals.ofNumber(number);
    if (refusal != null) {
      throw new CannotUpdateException(refusal.reason(), refusal.message());
    }
    return number;
  }

  private void appendTo(List<Attribute> elements, Operand operand) throws CannotUpdateException {
    if (operand instanceof Operand.Concatenation both) {
      appendTo(elements, both.left());
      appendTo(elements, both.right());
      return;
    }
    Attribute value = valueOf(operand);
    if (!(value instanceof ListOf list)) {
      throw wrongType(operand, value, "list");
    }
    elements.addAll(list.values());
  }

  private BigDecimal number(Operand operand) throws CannotUpdateException {
    Attribute value = valueOf(operand);
    if (!(value instanceof Decimal number)) {
      throw wrongType(operand, value, "number");
    }
    return number.value();
  }

  private Attribute at(ItemPath path) throws CannotUpdateException {
    Attribute value = path.in(old);
    if (value == null) {
      throw new CannotUpdateException(Reason.MISSING_OPERAND, "the item has nothing at " + path);
    }
    return value;
  }

  private static CannotUpdateException wrongType(Operand operand, Attribute value, String needed) {
    Object what = operand instanceof ItemPath ? operand : "an operand";
    return CannotUpdateException.wrongType(Reason.WRONG_OPERAND_TYPE, what, value, needed);
  }
}

package chord.client;

import chord.proto.v1.AttributeOperand;
import org.jspecify.annotations.Nullable;

/**
 * Computes the value for {@link ItemAttribute#set} from the item as it was before the update. Each
 * argument is a plain value, an {@link ItemAttribute}, or another of these operands.
 *
 * <pre>{@code
 * ItemAttribute log = Items.attribute("log");
 * log.set(Operands.listAppend(Operands.ifNotExists(log, List.of()), List.of("paid")));
 * }</pre>
 */
public final class Operands {
  private Operands() {}

  /** The exact sum of two numbers. */
  public static AttributeOperand plus(Object left, Object right) {
    return AttributeOperand.newBuilder().setPlus(pair(left, right)).build();
  }

  /** The exact difference of two numbers. */
  public static AttributeOperand minus(Object left, Object right) {
    return AttributeOperand.newBuilder().setMinus(pair(left, right)).build();
  }

  /** The elements of one list, and then those of another. */
  public static AttributeOperand listAppend(Object left, Object right) {
    return AttributeOperand.newBuilder().setListAppend(pair(left, right)).build();
  }

  /**
   * The attribute's value, or the fallback if it has none.
   *
   * @throws IllegalArgumentException if it is given a size, not an attribute
   */
  public static AttributeOperand ifNotExists(ItemAttribute attribute, @Nullable Object fallback) {
    AttributeOperand.Builder operand = AttributeOperand.newBuilder();
    operand.getIfNotExistsBuilder().setPath(attribute.place()).setFallback(of(fallback));
    return operand.build();
  }

  static boolean isConstant(@Nullable Object operand) {
    return !(operand instanceof ItemAttribute || operand instanceof AttributeOperand);
  }

  static AttributeOperand of(@Nullable Object operand) {
    if (operand instanceof ItemAttribute attribute) {
      return attribute.operand();
    }
    return operand instanceof AttributeOperand ready
        ? ready
        : AttributeOperand.newBuilder().setValue(Items.value(operand)).build();
  }

  private static AttributeOperand.Pair.Builder pair(Object left, Object right) {
    return AttributeOperand.Pair.newBuilder().setLeft(of(left)).setRight(of(right));
  }
}

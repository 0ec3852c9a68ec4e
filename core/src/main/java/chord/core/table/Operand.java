package chord.core.table;

import org.jspecify.annotations.Nullable;

/**
 * Where a test or a change gets a value: a constant {@link Attribute}, what is at an {@link
 * ItemPath}, or a function of those. In an update it reads the item as it was before any change.
 *
 * <p>A test takes only constants, paths and {@link Size}.
 */
public sealed interface Operand
    permits Attribute,
        ItemPath,
        Operand.Size,
        Operand.IfMissing,
        Operand.Sum,
        Operand.Difference,
        Operand.Concatenation {
  /**
   * The UTF-16 code units of a string, the bytes of binary, or the elements of a list, map or set.
   * Other types have no size.
   */
  record Size(ItemPath path) implements Operand {
    /** Null if the value is missing, or has no size. */
    public static @Nullable Attribute of(@Nullable Attribute value) {
      if (value instanceof Attribute.Text text) {
        return Attribute.Decimal.of(text.value().length());
      } else if (value instanceof Attribute.Binary binary) {
        return Attribute.Decimal.of(binary.value().size());
      } else if (value instanceof Attribute.SetOf set) {
        return Attribute.Decimal.of(set.members().size());
      } else if (value instanceof Attribute.ListOf list) {
        return Attribute.Decimal.of(list.values().size());
      }
      return value instanceof Attribute.MapOf map
          ? Attribute.Decimal.of(map.values().size())
          : null;
    }
  }

  /** What is at the path, or the fallback if nothing is. */
  record IfMissing(ItemPath path, Operand fallback) implements Operand {}

  /** Of two numbers, exactly. */
  record Sum(Operand left, Operand right) implements Operand {}

  /** Of two numbers, exactly. */
  record Difference(Operand left, Operand right) implements Operand {}

  /** The elements of one list, and then those of another. */
  record Concatenation(Operand left, Operand right) implements Operand {}
}

package chord.core.table;

import java.util.List;

/**
 * What an item must be like to pass a filter, or for a write to go ahead. It is a tree, whose
 * leaves are tests. No test holds if an operand is missing, or of a type that does not suit, so "is
 * not equal" is the {@link Not} of "is equal".
 */
public sealed interface ItemCondition {
  ItemCondition ALWAYS = new And(List.of());

  /** All of these hold. */
  record And(List<ItemCondition> conditions) implements ItemCondition {}

  /** At least one of these holds. */
  record Or(List<ItemCondition> conditions) implements ItemCondition {}

  /** This does not hold. */
  record Not(ItemCondition condition) implements ItemCondition {}

  /** There is a value at the path, if only null. */
  record Exists(ItemPath path) implements ItemCondition {}

  /** The value has this type. */
  record HasType(Operand value, Attribute.Type type) implements ItemCondition {}

  /** The left value compares so with the right. */
  record Comparison(Operand left, Operator operator, Operand right) implements ItemCondition {}

  /** The value is at least {@code low} and at most {@code high}. */
  record Between(Operand value, Operand low, Operand high) implements ItemCondition {}

  /** The value equals one of the candidates. */
  record In(Operand value, List<Operand> candidates) implements ItemCondition {}

  /** How the left value must compare with the right. */
  enum Operator {
    EQUAL,
    /** This and the next three take two values that have a {@link ValueOrder}. */
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    /** A string or binary begins with it. */
    PREFIX,
    /** A string or binary has it inside, or a list or a set has it as an element. */
    CONTAINS
  }
}

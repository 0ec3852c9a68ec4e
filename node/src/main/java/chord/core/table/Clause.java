package chord.core.table;

import org.jspecify.annotations.Nullable;

/**
 * A test of one top-level attribute. Filters and conditions are lists of these, which must all
 * hold.
 *
 * @param operand null exactly for {@code EXISTS} and {@code NOT_EXISTS}
 */
public record Clause(String attribute, Operator operator, @Nullable Attribute operand) {
  /** A missing attribute, or one of another type, passes only the two operators with NOT. */
  public enum Operator {
    EQUAL,
    NOT_EQUAL,
    /** This and the next three take a string, a number or binary. */
    LESS,
    AT_MOST,
    GREATER,
    AT_LEAST,
    /** A string or binary begins with the operand. */
    PREFIX,
    /** A string or binary has the operand in it, or a list has it as an element. */
    CONTAINS,
    EXISTS,
    NOT_EXISTS
  }
}

package chord.core.table;

/**
 * One action of an {@link ItemUpdate}, at a path outside the table's key. The map or list that the
 * path ends in must exist.
 *
 * <p>No element of a list moves until the whole update is done. Then the gaps close, so elements
 * that were put past the end follow the others in the order of their indexes.
 */
public sealed interface Change {
  ItemPath path();

  /** Puts this value there. */
  record Assign(ItemPath path, Operand value) implements Change {}

  /** Removes the value, if there is one. */
  record Remove(ItemPath path) implements Change {}

  /**
   * Adds a number to a number, exactly, or a set's members to a set of the same type. A missing
   * value counts as zero, or as having no members.
   */
  record Add(ItemPath path, Attribute amount) implements Change {}

  /** Takes a set's members out of a set of the same type, and removes it if none is left. */
  record Delete(ItemPath path, Attribute members) implements Change {}
}

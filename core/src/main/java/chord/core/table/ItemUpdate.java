package chord.core.table;

import java.util.List;

/**
 * Changes to one item, made in order, all or none. Their operands read the item as it was, so the
 * order matters only where paths overlap. An absent item starts as its key alone.
 *
 * @param createsItem if false, an absent item stays absent, and the update still succeeds
 * @param maxSize refuses a new item whose {@link ItemSize} is more
 */
public record ItemUpdate(List<Change> changes, boolean createsItem, int maxSize) {
  /** Leaves only the limit that every item has. */
  public static final int ANY_SIZE = Integer.MAX_VALUE;

  public static ItemUpdate of(List<Change> changes) {
    return new ItemUpdate(changes, true, ANY_SIZE);
  }
}

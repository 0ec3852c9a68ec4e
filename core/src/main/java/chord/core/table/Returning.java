package chord.core.table;

/**
 * What the answer to a write brings besides the new version. Start from {@link #NOTHING}.
 *
 * @param oldItem the item that was replaced, if there was one
 * @param newItem the item that was written, if there is one
 * @param projection the parts of those two that are wanted
 * @param size the {@link ItemSize} of the larger of the two, whole
 * @param itemOnMismatch after a failed condition, the whole present item even if it is large
 */
public record Returning(
    boolean oldItem, boolean newItem, Projection projection, boolean size, boolean itemOnMismatch) {
  public static final Returning NOTHING = new Returning(false, false, Projection.ALL, false, false);
  public static final Returning NEW_ITEM = NOTHING.withNewItem(true);

  public Returning withOldItem(boolean wanted) {
    return new Returning(wanted, newItem, projection, size, itemOnMismatch);
  }

  public Returning withNewItem(boolean wanted) {
    return new Returning(oldItem, wanted, projection, size, itemOnMismatch);
  }

  public Returning withProjection(Projection parts) {
    return new Returning(oldItem, newItem, parts, size, itemOnMismatch);
  }

  public Returning withSize(boolean wanted) {
    return new Returning(oldItem, newItem, projection, wanted, itemOnMismatch);
  }

  public Returning withItemOnMismatch(boolean wanted) {
    return new Returning(oldItem, newItem, projection, size, wanted);
  }

  /** Whether the answer may be as large as an item. */
  public boolean bringsItems() {
    return oldItem || newItem || itemOnMismatch;
  }
}

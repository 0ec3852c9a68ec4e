package chord.core.table;

/** One step of an update, to a top-level attribute that is not part of the table's key. */
public sealed interface Change {
  String attribute();

  /** Gives the attribute this value. */
  record Assign(String attribute, Attribute value) implements Change {}

  /** Removes the attribute, if the item has it. */
  record Remove(String attribute) implements Change {}

  /** Adds to a number, exactly. A missing attribute counts as zero. */
  record Add(String attribute, Attribute.Decimal amount) implements Change {}
}

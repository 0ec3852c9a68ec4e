package chord.core.table;

/** What a table can hold. A request past a limit is refused with a message that names it. */
public final class TableLimits {
  /** The size of an item: its {@link ItemSize}, or its stored form before compression if less. */
  public static final int ITEM_BYTES = 400 << 10;

  /** No stored form takes more than three and a half times its {@link ItemSize}. */
  public static final int STORED_ITEM_BYTES = 4 * ITEM_BYTES;

  /**
   * How deep lists, maps and sets may nest inside an item, and so how many steps a path may take.
   */
  public static final int DEPTH = 32;

  /** The significant digits of a number. */
  public static final int DIGITS = 38;

  /** A number other than zero is at least 1e-130 and less than 1e126, or the negative of that. */
  public static final int MIN_EXPONENT = -130;

  public static final int MAX_EXPONENT = 125;

  /** The size of a string or binary that is a partition key. */
  public static final int PARTITION_KEY_BYTES = 2048;

  /** The size of a string or binary that is a sort key. */
  public static final int SORT_KEY_BYTES = 1024;

  /** The length of the name of a table, an index or a key attribute. */
  public static final int NAME_BYTES = 255;

  /** The indexes of one table. */
  public static final int INDEXES = 25;

  /** The labels of one table. */
  public static final int LABELS = 256;

  /** The size of all a table's labels, names and values. */
  public static final int LABEL_BYTES = 64 << 10;

  /** The segments of a scan. */
  public static final int SEGMENTS = 1_000_000;

  /** The tests of a filter or a condition. Each may have to read the whole item. */
  public static final int TESTS = 600;

  /** Of those, the ones with {@code contains}, which take longest. */
  public static final int SEARCHES = 300;

  /** The changes of an update. */
  public static final int CHANGES = 2048;

  /** The operators, paths and constants in all the expressions of a request. */
  public static final int TERMS = 10_000;

  /** How deep the operators of an expression may nest. */
  public static final int EXPRESSION_DEPTH = 600;

  /** The size of the paths and constants in all the expressions of a request. */
  public static final int EXPRESSION_BYTES = 3 << 20;

  /** The size of the item's values that one update reads as operands, or rewrites as sets. */
  public static final int COPIED_BYTES = 2 << 20;

  /** The items in one page. A higher limit is not an error, but gives no more. */
  public static final int PAGE_ITEMS = 1000;

  private TableLimits() {}
}

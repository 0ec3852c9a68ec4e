package chord.core.table;

import chord.core.id.Bytes;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a page of a query or a scan starts, and where it ends at the latest. A limit of 0 is none.
 * A page may end sooner, since its work is bounded: {@link #rest} then asks for the remainder.
 *
 * @param limit the most items to return, counted after the filter
 * @param readLimit the most items to read, counted before the filter
 * @param byteLimit the page ends with the item that brings the size of those read to this
 * @param sizeOf measures an item that was read; null for its {@link ItemSize}
 * @param cursor from the previous page of the same query or scan
 * @param after in place of a cursor, the key to start after, which no item need have. It has the
 *     key attributes of the table, those of the index if one is read, and no others
 */
public record Paging(
    int limit,
    int readLimit,
    int byteLimit,
    @Nullable ToIntFunction<Item> sizeOf,
    @Nullable Bytes cursor,
    @Nullable Item after) {
  /** Up to this many items that pass the filter, from the cursor on, or else from the start. */
  public static Paging of(int limit, @Nullable Bytes cursor) {
    return new Paging(limit, 0, 0, null, cursor, null);
  }

  /** What is left to ask for after this page; null if it met a limit, or reached the end. */
  public @Nullable Paging rest(TableOutcome.Page page) {
    return page.cursor() == null || isMet(page.items().size(), page.read(), page.readBytes())
        ? null
        : new Paging(
            Math.max(0, limit - page.items().size()),
            Math.max(0, readLimit - page.read()),
            Math.max(0, byteLimit - page.readBytes()),
            sizeOf,
            page.cursor(),
            null);
  }

  /** Whether a page with these counts has met a limit. */
  public boolean isMet(int returned, int read, int readBytes) {
    return (limit > 0 && returned >= limit)
        || (readLimit > 0 && read >= readLimit)
        || (byteLimit > 0 && readBytes >= byteLimit);
  }
}

package chord.client;

import chord.proto.v1.ItemPage;
import com.google.protobuf.ByteString;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Follows the cursors of a query or a scan, and spreads its limits over the pages. */
final class PageFollower implements Iterator<ItemPage> {
  /** What is left of each limit, which is unsigned and 0 for none, and where to go on. */
  record Rest(int items, int read, int bytes, ByteString cursor) {
    /** Null if the page was the last. */
    @Nullable Rest after(ItemPage page) {
      return page.getNextCursor().isEmpty()
              || isMet(items, page.getItemsCount())
              || isMet(read, page.getRead())
              || isMet(bytes, page.getReadBytes())
          ? null
          : new Rest(
              less(items, page.getItemsCount()),
              less(read, page.getRead()),
              less(bytes, page.getReadBytes()),
              page.getNextCursor());
    }

    private static boolean isMet(int limit, int used) {
      return limit != 0 && Integer.compareUnsigned(used, limit) >= 0;
    }

    private static int less(int limit, int used) {
      return limit == 0 ? 0 : limit - used;
    }
  }

  private final Function<Rest, Outcome<ItemPage>> read;
  private @Nullable Rest rest;

  PageFollower(Rest all, Function<Rest, Outcome<ItemPage>> read) {
    this.read = read;
    this.rest = all;
  }

  @Override
  public boolean hasNext() {
    return rest != null;
  }

  @Override
  public ItemPage next() {
    Rest wanted = rest;
    if (wanted == null) {
      throw new NoSuchElementException();
    }
    ItemPage page = read.apply(wanted).orThrow();
    rest = wanted.after(page);
    return page;
  }
}

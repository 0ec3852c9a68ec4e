package chord.core.replication.replica;

import chord.core.Settings;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.RecordFormat;
import chord.core.replication.Span;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds a span's records through an index, where that is cheaper than reading all that lie between
 * them. Either way they come in ring order, so replicas need not choose alike.
 *
 * <p>The index of names is not in ring order, so each range must read all the names that have the
 * span's prefix. That pays while those are a small share of the store.
 */
final class IndexedScans implements Selection.Source {
  /** A replica holds about this many ranges. */
  private static final int RANGES = 64;

  private static final int MOST_NAMES = 16_384;

  /** A prefix that had too many names is not tried again for this many pages. */
  private static final int PAGES_BETWEEN_TRIES = 256;

  private final Settings settings;
  private final IndexChores chores;
  private final LongSupplier keys;
  private byte[] commonPrefix = IndexFormat.NOTHING;
  private int pagesUntilTry;

  /** {@code keys} gives about how many the store has. */
  IndexedScans(Settings settings, IndexChores chores, LongSupplier keys) {
    this.settings = settings;
    this.chores = chores;
    this.keys = keys;
  }

  @Override
  public boolean show(Transaction store, Span span, BiPredicate<byte[], byte[]> visitor) {
    if (!chores.isBuilt() || span.isWithinOnePoint()) {
      return false;
    }
    Predicate<Key> visit =
        key -> {
          byte[] storedKey = RecordFormat.recordKey(key);
          byte[] stored = store.get(storedKey);
          return stored == null || visitor.test(storedKey, stored);
        };
    if (span.space() == Span.MEMCACHED_ITEMS) {
      store.scan(
          IndexFormat.item(RecordFormat.recordKey(span.low())),
          IndexFormat.item(RecordFormat.recordKey(span.high())),
          (entry, nothing) -> visit.test(IndexFormat.readKey(entry, nothing)));
      return true;
    }
    List<Map.Entry<byte[], byte[]>> names =
        IndexFormat.hasNames(span.space()) ? namesIfFew(store, span) : null;
    if (names == null) {
      return false;
    }
    NavigableSet<Key> inRingOrder = new TreeSet<>();
    for (Map.Entry<byte[], byte[]> entry : names) {
      Key key = IndexFormat.readKey(entry.getKey(), entry.getValue());
      if (key.compareTo(span.low()) >= 0 && key.compareTo(span.high()) < 0) {
        inRingOrder.add(key);
      }
    }
    for (Key key : inRingOrder) {
      if (!visit.test(key)) {
        break;
      }
    }
    return true;
  }

  private @Nullable List<Map.Entry<byte[], byte[]>> namesIfFew(Transaction store, Span span) {
    byte[] prefix = IndexFormat.name(span.space(), span.prefix());
    if (Arrays.equals(prefix, commonPrefix) && pagesUntilTry-- > 0) {
      return null;
    }
    long most = Math.min(MOST_NAMES, settings.pageRecords() / 2 + keys.getAsLong() / RANGES);
    List<Map.Entry<byte[], byte[]>> names = new ArrayList<>();
    store.scan(
        prefix,
        IndexFormat.prefixEnd(prefix),
        (entry, value) -> names.add(Map.entry(entry, value)) && names.size() <= most);
    if (names.size() <= most) {
      return names;
    }
    commonPrefix = prefix;
    pagesUntilTry = PAGES_BETWEEN_TRIES;
    return null;
  }
}

package chord.core.replication.replica;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.RecordFormat;
import chord.core.replication.ReplicaMessage.Named;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one page of a {@link NameSpan} from the index of names, for all of a leader's ranges in one
 * scan. Names are spread evenly by their hashes, so it stops at a little over these ranges' share
 * of the span's limit. Its work is bounded, so an empty page need not be the last.
 */
final class NameSelection {
  /** It may pass over this many pages of entries, and load this many pages of values. */
  private static final int PAGES = 16;

  private final NameSpan span;
  private final Settings settings;
  private final RangeMap<Boolean> ranges = new RangeMap<>();
  private final List<KeyRecord> records = new ArrayList<>();
  private final int wanted;
  private int values;
  private long weight;
  private long visited;
  private long loaded;
  private @Nullable Bytes through;

  NameSelection(NameSpan span, List<Range> asked, Settings settings) {
    this.span = span;
    this.settings = settings;
    this.through = span.through();
    asked.forEach(range -> ranges.put(range, true));
    double expected = span.limit() * asked.stream().mapToDouble(Range::fraction).sum();
    this.wanted = (int) Math.min(span.limit(), Math.ceil(expected + 2 * Math.sqrt(expected) + 1));
  }

  Named from(Transaction store) {
    byte[] first = IndexFormat.name(Key.PLAIN, span.prefix());
    byte[] low = max(first, entryAfter(span.after()));
    byte[] high = IndexFormat.prefixEnd(first);
    if (span.through() != null && Arrays.compareUnsigned(entryAfter(span.through()), high) < 0) {
      high = entryAfter(span.through());
    }
    store.scan(
        low, max(low, high), (entry, value) -> visit(store, IndexFormat.readKey(entry, value)));
    return new Named(List.copyOf(records), through);
  }

  private boolean visit(Transaction store, Key key) {
    byte[] stored = ranges.get(key.point()) == null ? null : store.get(RecordFormat.recordKey(key));
    if (stored != null) {
      KeyRecord record = RecordFormat.readRecordWithoutBytes(key, stored);
      records.add(record);
      values += record.isTombstone() ? 0 : 1;
      weight += record.weight();
      loaded += stored.length;
    }
    if (values >= wanted
        || weight >= span.bytes()
        || ++visited >= (long) PAGES * settings.pageRecords()
        || loaded >= (long) PAGES * settings.pageBytes()) {
      through = key.name();
      return false;
    }
    return true;
  }

  private static byte[] entryAfter(Bytes name) {
    return IndexFormat.successor(IndexFormat.name(Key.PLAIN, name));
  }

  private static byte[] max(byte[] one, byte[] other) {
    return Arrays.compareUnsigned(one, other) >= 0 ? one : other;
  }
}

package chord.core.replication.replica;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.RecordFormat;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Selected;
import chord.core.replication.ReplicaMessage.TooLarge;
import chord.core.replication.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads one page of a span. It stops after a bounded number of records that do not match, so an
 * empty page need not be the last. A page ends at the same key with values and without.
 */
final class Selection {
  /** A shorter way to a span's records than reading all that lie between them. */
  interface Source {
    Source NONE = (store, span, visitor) -> false;

    /** Shows them as a scan of the store would, or returns false and shows none. */
    boolean show(Transaction store, Span span, BiPredicate<byte[], byte[]> visitor);
  }

  /** How many records, or bytes, may be skipped for each that the page could hold. */
  private static final int SKIPS = 16;

  /** Even a small page may skip this many records, or a sparse span would take many rounds. */
  private static final int LEAST_SKIPPED = 4096;

  private final Span span;
  private final int limit;
  private final Source source;
  private final List<KeyRecord> records = new ArrayList<>();
  private long bytes;
  private long skipped;
  private long bytesSkipped;
  private Point passed;
  private @Nullable Key next;

  /** The limit is the most bytes that the page may weigh; 0 leaves the values out. */
  Selection(Span span, int limit) {
    this(span, limit, Source.NONE);
  }

  Selection(Span span, int limit, Source source) {
    this.source = source;
    this.span = span;
    this.limit = limit;
    this.passed = span.low().point();
  }

  /** The page, or only its size if that is over the limit. */
  Selected from(Transaction store) {
    Scanned page = page(store);
    return limit > 0 && bytes > limit ? new TooLarge((int) bytes) : page;
  }

  Scanned page(Transaction store) {
    byte[] low = RecordFormat.recordKey(span.low());
    byte[] high = RecordFormat.recordKey(span.high());
    if (span.descending()) {
      store.scanBackwards(low, high, this::visit);
    } else if (!source.show(store, span, this::visit)) {
      store.scan(low, high, this::visit);
    }
    return new Scanned(List.copyOf(records), next);
  }

  private boolean visit(byte[] storedKey, byte[] stored) {
    Key key = RecordFormat.readRecordKey(storedKey);
    if (!span.wants(key)) {
      if (skipped >= Math.max(LEAST_SKIPPED, (long) SKIPS * span.records())
          || bytesSkipped > (long) SKIPS * span.bytes()) {
        next = resumption(key);
        return false;
      }
      skipped++;
      bytesSkipped += stored.length;
      passed = key.point();
      return true;
    }
    int weight = KeyRecord.weight(key, null) + RecordFormat.valueBytes(stored);
    if (!span.admits(records.size(), bytes, weight)) {
      next = key;
      return false;
    }
    bytes += weight;
    passed = key.point();
    records.add(
        bytes <= limit
            ? RecordFormat.readRecord(key, stored)
            : RecordFormat.readRecordWithoutBytes(key, stored));
    return true;
  }

  /**
   * Where to go on from an unwanted key. It reaches clients, so it names no key of another space,
   * and is if possible a point between two keys, which does not even give a key's hash away.
   */
  private @Nullable Key resumption(Key key) {
    if (!span.descending() && passed.compareTo(key.point()) < 0) {
      return Key.firstAt(key.point().roundedDownTowards(passed));
    }
    if (key.space() == span.space() || span.descending()) {
      return key;
    }
    return key.space() < span.space() && key.point().compareTo(span.high().point()) <= 0
        ? new Key(key.point(), span.space(), Bytes.EMPTY, Bytes.EMPTY)
        : span.beyond(key.point());
  }
}

package chord.core.replication.replica;

import static chord.core.replication.replica.IndexFormat.NOTHING;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.RecordFormat;
import chord.core.replication.StoredRecord;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;

/**
 * The work on a replica's {@link Indexes} that is too long for one transaction. It runs with the
 * store, a step at a time.
 *
 * <ul>
 *   <li>The <em>build</em> indexes the records of a store of an older format. Writes are indexed
 *       from the start, so one pass is enough. Each step stores how far it has come.
 *   <li>A <em>sweep</em> deletes the entries that dropped ranges have left behind. One pass serves
 *       all the ranges that were dropped before it began. After a crash it begins again.
 * </ul>
 */
final class IndexChores {
  /** What is left to do. */
  enum Left {
    BUILD,
    /** The rest of a sweep. */
    SWEEP,
    NEW_SWEEP,
    NOTHING
  }

  /** A step covers this many pages. */
  private static final int PAGES = 2;

  private static final byte[] RECORDS_END = RecordFormat.recordKeyAfter(Point.MAX);

  private final Indexes indexes;
  private final int stepRecords;
  private final long stepBytes;
  private final Set<Range> dropped = new LinkedHashSet<>();
  private final Set<Range> inSweep = new LinkedHashSet<>();
  private byte[] unbuiltFrom = RecordFormat.recordKey(Key.firstAt(Point.ZERO));
  private byte[] unsweptFrom = IndexFormat.SWEPT_START;

  IndexChores(Indexes indexes, Settings settings) {
    this.indexes = indexes;
    this.stepRecords = PAGES * settings.pageRecords();
    this.stepBytes = (long) PAGES * settings.pageBytes();
  }

  /** Comes before all else, so a store with no records never counts as unbuilt. */
  Left load(Transaction store) {
    store.scan(
        IndexFormat.DROPPED_START,
        IndexFormat.DROPPED_END,
        (entry, nothing) -> dropped.add(IndexFormat.readDropped(entry)));
    byte[] stored = store.get(IndexFormat.UNBUILT_FROM);
    if (stored != null) {
      unbuiltFrom = stored;
    } else if (!Indexes.hasAny(store, unbuiltFrom, RECORDS_END)) {
      noteBuiltUpTo(store, NOTHING);
    }
    return left();
  }

  /** Whether every record has its entries. */
  boolean isBuilt() {
    return unbuiltFrom.length == 0;
  }

  /** The transaction is about to delete all the records of the range. */
  void noteDrop(Transaction store, Range range) {
    byte[] first = RecordFormat.recordKey(Key.firstAt(range.first()));
    if (Indexes.hasAny(store, first, RecordFormat.recordKeyAfter(range.last()))) {
      indexes.dropItems(store, range);
      dropped.add(range);
      store.put(IndexFormat.dropped(range), NOTHING);
    }
  }

  Left step(Transaction store) {
    if (!isBuilt()) {
      build(store);
    } else if (left() != Left.NOTHING) {
      sweep(store);
    }
    return left();
  }

  private Left left() {
    if (!isBuilt()) {
      return Left.BUILD;
    }
    return !inSweep.isEmpty() ? Left.SWEEP : dropped.isEmpty() ? Left.NOTHING : Left.NEW_SWEEP;
  }

  private void build(Transaction store) {
    List<StoredRecord> records = new ArrayList<>();
    byte[] next =
        scanStep(
            store,
            unbuiltFrom,
            RECORDS_END,
            (key, stored) -> records.add(new StoredRecord(key, stored)));
    indexes.add(store, records);
    noteBuiltUpTo(store, next);
  }

  private void noteBuiltUpTo(Transaction store, byte[] next) {
    unbuiltFrom = next;
    store.put(IndexFormat.UNBUILT_FROM, next);
  }

  /** A range may have come back since it was dropped, so only an entry with no record goes. */
  private void sweep(Transaction store) {
    if (inSweep.isEmpty()) {
      inSweep.addAll(dropped);
      dropped.clear();
      unsweptFrom = IndexFormat.SWEPT_START;
    }
    RangeMap<Boolean> swept = new RangeMap<>();
    inSweep.forEach(range -> swept.put(range, true));
    List<Map.Entry<byte[], byte[]>> entries = new ArrayList<>();
    unsweptFrom =
        scanStep(
            store,
            unsweptFrom,
            IndexFormat.SWEPT_END,
            (entry, value) -> entries.add(Map.entry(entry, value)));
    for (Map.Entry<byte[], byte[]> entry : entries) {
      Key key = IndexFormat.readKey(entry.getKey(), entry.getValue());
      if (swept.get(key.point()) != null && store.get(RecordFormat.recordKey(key)) == null) {
        indexes.correct(store, entry.getKey(), key, Indexes.NEVER);
      }
    }
    if (unsweptFrom.length == 0) {
      inSweep.removeAll(dropped);
      inSweep.forEach(range -> store.delete(IndexFormat.dropped(range)));
      inSweep.clear();
    }
  }

  /** Shows a step's worth of [from, to), and returns the key to go on from; nothing at the end. */
  private byte[] scanStep(
      Transaction store, byte[] from, byte[] to, BiConsumer<byte[], byte[]> each) {
    var visitor =
        new BiPredicate<byte[], byte[]>() {
          byte[] next = NOTHING;
          int count;
          long bytes;

          @Override
          public boolean test(byte[] key, byte[] value) {
            if (count++ >= stepRecords || bytes > stepBytes) {
              next = key;
              return false;
            }
            bytes += key.length + value.length;
            each.accept(key, value);
            return true;
          }
        };
    store.scan(from, to, visitor);
    return visitor.next;
  }
}

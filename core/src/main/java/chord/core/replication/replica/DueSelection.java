package chord.core.replication.replica;

import static chord.core.replication.replica.IndexFormat.TOMBSTONE_DUE;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.RecordFormat;
import chord.core.replication.ReplicaMessage.Due;
import chord.core.replication.ReplicaMessage.SelectDue;
import chord.core.replication.StoredRecord;
import chord.core.replication.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one page of a range's tombstones and expired records from the index by time, and corrects
 * the entries that it finds out of date. That index is divided into buckets of points, so a range
 * shares entries only with its neighbours.
 */
final class DueSelection {
  /** It may pass over this many pages of entries, and load this many pages of values. */
  private static final int PAGES = 8;

  /** How many of a neighbour's future deadlines it passes over in search of the range's first. */
  private static final int LOOK_AHEAD = 8;

  private final SelectDue request;
  private final Indexes indexes;
  private final Settings settings;
  private final List<KeyRecord> records = new ArrayList<>();
  private final List<Runnable> corrections = new ArrayList<>();
  private long earliest = Indexes.NEVER;
  private long weight;
  private long visited;
  private long loaded;
  private int lookedAhead;
  private @Nullable Bytes next;

  DueSelection(SelectDue request, Indexes indexes, Settings settings) {
    this.request = request;
    this.indexes = indexes;
    this.settings = settings;
  }

  Due from(Transaction store) {
    long firstDue = request.withTombstones() ? TOMBSTONE_DUE : TOMBSTONE_DUE + 1;
    int last = IndexFormat.bucket(request.range().last());
    for (int at = IndexFormat.bucket(request.range().first()); at <= last && next == null; at++) {
      Bytes low =
          Collections.max(List.of(request.from(), Bytes.wrap(IndexFormat.dueFrom(at, firstDue))));
      Bytes high = Bytes.wrap(IndexFormat.dueFrom(at, Indexes.NEVER));
      if (low.compareTo(high) < 0) {
        lookedAhead = 0;
        store.scan(low.unwrap(), high.unwrap(), (entry, nothing) -> visit(store, entry));
      }
    }
    corrections.forEach(Runnable::run);
    return new Due(
        List.copyOf(records), next, earliest == Indexes.NEVER ? Value.FOREVER : earliest);
  }

  private boolean visit(Transaction store, byte[] entry) {
    Key key = IndexFormat.readKey(entry, IndexFormat.NOTHING);
    boolean inRange = request.range().contains(key.point());
    long filed = IndexFormat.readDue(entry);
    if (!hasPassed(filed)) {
      boolean found = inRange || ++lookedAhead > LOOK_AHEAD;
      earliest = found ? Math.min(earliest, filed) : earliest;
      return !found;
    }
    if (isFull()) {
      next = Bytes.wrap(entry);
      return false;
    }
    visited++;
    if (inRange) {
      check(store, entry, key);
    }
    return true;
  }

  private void check(Transaction store, byte[] entry, Key key) {
    byte[] storedKey = RecordFormat.recordKey(key);
    byte[] stored = store.get(storedKey);
    KeyRecord record = stored == null ? null : RecordFormat.readRecordWithoutBytes(key, stored);
    long due = stored == null ? Indexes.NEVER : Indexes.dueOf(new StoredRecord(storedKey, stored));
    loaded += stored == null ? 0 : stored.length;
    long filed = IndexFormat.readDue(entry);
    boolean sameKind = (due == TOMBSTONE_DUE) == (filed == TOMBSTONE_DUE);
    boolean isItsEntry = Indexes.filesEveryDeadline(key.space()) ? filed == due : sameKind;
    if (record != null && hasPassed(due) && (isItsEntry || isTombstoneOfEarlierPage(record))) {
      records.add(record);
      weight += record.weight();
    } else {
      corrections.add(() -> indexes.correct(store, entry, key, due));
      earliest = sameKind ? Math.min(earliest, due) : earliest;
    }
  }

  /**
   * A get may turn an expired value into a tombstone between two pages. That calls for no further
   * pass, so this one must find it by the deadline's entry.
   */
  private boolean isTombstoneOfEarlierPage(KeyRecord record) {
    return request.withTombstones()
        && record.isGarbage()
        && Bytes.wrap(IndexFormat.due(record.key(), TOMBSTONE_DUE)).compareTo(request.from()) < 0;
  }

  private boolean hasPassed(long due) {
    return due == TOMBSTONE_DUE || (due != Indexes.NEVER && due <= request.now());
  }

  private boolean isFull() {
    return records.size() + corrections.size() >= settings.pageRecords()
        || weight >= settings.pageBytes()
        || visited >= (long) PAGES * settings.pageRecords()
        || loaded >= (long) PAGES * settings.pageBytes();
  }
}

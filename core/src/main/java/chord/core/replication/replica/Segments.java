package chord.core.replication.replica;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Range;
import chord.core.port.Store.Transaction;
import chord.core.replication.Key;
import chord.core.replication.KeyspaceSize;
import chord.core.replication.RecordFormat;
import chord.core.replication.StoredRecord;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Counts a replica's keys without a read for each write. Like {@link Records}, it runs with the
 * store and not on the loop.
 *
 * <p>Most writes never see the record that they replace, so they cannot keep a count. Instead the
 * records are divided into {@link Segment}s of about a page, each with a stored count. The first
 * change to a segment marks it dirty in the same transaction, and {@link #recount} later reads only
 * the dirty ones. So a clean segment's count is exact, also after a crash.
 *
 * <p>For a few changes, reading the records that they replace is cheaper than that. So after a step
 * that leaves nothing dirty, the next few are counted at once, and leave their segments clean.
 *
 * <p>A segment splits when it outgrows a page, and joins a neighbour when both fit in one. None
 * with records stays across an end of a held range, so the keys of such a range can be added up.
 */
final class Segments {
  /**
   * The counts after one step.
   *
   * @param pages how many pages a segment may now hold, and so what a step costs
   * @param passEnded whether the step reached the last dirty segment
   * @param exact whether none is dirty
   */
  record Progress(long keys, long bytes, long pages, boolean passEnded, boolean exact) {}

  private static final Bytes START = startOf(Range.ALL);
  private static final Bytes END = endOf(Range.ALL);

  /** Starting a scan costs about as much as reading this many records. */
  private static final int SCAN_COST = 16;

  /** A clean segment may be this part of a page too large, and no smaller than that. */
  private static final int SLACK = 4;

  /** A segment takes about as much memory as this many of its sizes. */
  private static final int SEGMENT_WEIGHT = 4;

  /**
   * Segments grow by a page for each this much weight, so their memory grows only as the square
   * root of the data.
   */
  private static final int WEIGHT_PER_PAGE = 32_768;

  private final Settings settings;

  /** By start. Under many writes few stay clean, so a write's search here is short. */
  private final NavigableMap<Bytes, Segment> clean = new TreeMap<>();

  private final NavigableMap<Bytes, Segment> dirty = new TreeMap<>();
  private Bytes cursor = START;
  private long keys;
  private long bytes;
  private long weight;

  /** How many more changes may be counted at once. */
  private long exactChanges;

  Segments(Settings settings) {
    this.settings = settings;
  }

  /** Comes before all else. A store that has no counts yet is one dirty segment. */
  Progress load(Transaction store) {
    NavigableMap<Bytes, byte[]> stored = new TreeMap<>();
    stored.put(START, Segment.empty(START, END).toBytes(true));
    store.scan(
        new byte[] {StoreFormat.SEGMENT},
        new byte[] {StoreFormat.SEGMENT + 1},
        (key, value) -> {
          stored.put(Bytes.wrap(StoreFormat.segmentStart(key)), value);
          return true;
        });
    stored.forEach(
        (start, value) -> {
          Bytes next = stored.higherKey(start);
          remember(Segment.read(start, next == null ? END : next, value), Segment.isDirty(value));
        });
    return progress(true);
  }

  /**
   * The transaction is about to change these records. It need not see its own changes, so one that
   * changes a key twice is never counted at once.
   */
  void beforeChanges(Collection<StoredRecord> records) {
    if (records.size() > exactChanges
        || records.stream().map(StoredRecord::key).distinct().count() < records.size()) {
      exactChanges = 0;
    }
  }

  /** The transaction is about to write the record under this stored key, or with null delete it. */
  void noteChange(Transaction store, byte[] recordKey, byte @Nullable [] record) {
    Segment segment = clean.isEmpty() ? null : find(clean, Bytes.wrap(recordKey));
    if (segment == null) {
      return;
    }
    if (exactChanges > 0 && isOfSteadySize(segment)) {
      exactChanges--;
      put(store, segment.replacing(recordKey, store.get(recordKey), record), false);
    } else {
      put(store, segment, true);
    }
  }

  /** Any other may have to split or to join a neighbour, which takes a recount. */
  private boolean isOfSteadySize(Segment segment) {
    return segment.records() > mostRecords() / SLACK
        && segment.records() <= mostRecords() + mostRecords() / SLACK
        && segment.storedBytes() <= mostBytes() + mostBytes() / SLACK;
  }

  /** The transaction deletes all the records of the range. */
  void noteDrop(Transaction store, Range range) {
    Bytes start = startOf(range);
    Bytes end = endOf(range);
    split(store, start);
    split(store, end);
    within(range).forEach(segment -> delete(store, segment));
    put(store, Segment.empty(start, end), false);
  }

  /** One step of a pass over the dirty segments. It reads at most two segments' worth. */
  Progress recount(Transaction store, List<Range> held) {
    NavigableSet<Bytes> borders = new TreeSet<>();
    held.forEach(range -> borders.addAll(List.of(startOf(range), endOf(range))));
    List<Bytes> crossed = borders.stream().filter(this::isCrossed).toList();
    if (!crossed.isEmpty()) {
      crossed.forEach(border -> split(store, border));
      return progress(false);
    }
    List<Segment> counted = new ArrayList<>();
    long records = 0;
    long read = 0;
    for (Segment segment : dirty.tailMap(cursor, true).values()) {
      Segment fresh = segment.recount(store, mostRecords(), mostBytes());
      counted.add(fresh);
      records += SCAN_COST + fresh.records();
      read += fresh.storedBytes();
      if (records >= mostRecords() || read >= mostBytes() || !fresh.end().equals(segment.end())) {
        break;
      }
    }
    for (Segment fresh : counted) {
      Segment old = requireNonNull(dirty.get(fresh.start()));
      if (!fresh.end().equals(old.end())) {
        put(store, old.after(fresh), true);
      }
      put(store, joinNeighbours(store, fresh, borders), false);
      cursor = fresh.end();
    }
    boolean passEnded = dirty.ceilingKey(cursor) == null;
    cursor = passEnded ? START : cursor;
    exactChanges = dirty.isEmpty() ? settings.pageRecords() : 0;
    return progress(passEnded);
  }

  /** The keys as they were last counted. */
  long keys() {
    return keys;
  }

  /** The keys in these held ranges, from the counts alone. */
  List<KeyspaceSize> sizes(List<Range> ranges) {
    KeyspaceSize.Sum sum = new KeyspaceSize.Sum();
    ranges.forEach(range -> within(range).forEach(segment -> sum.add(segment.sizes())));
    return sum.toList();
  }

  /** Takes in the clean neighbours that fit, and deletes the segments that start within it. */
  private Segment joinNeighbours(Transaction store, Segment segment, NavigableSet<Bytes> borders) {
    Segment joined = segment;
    Map.Entry<Bytes, Segment> before = clean.lowerEntry(segment.start());
    if (before != null && mayJoin(before.getValue(), segment, borders)) {
      delete(store, segment);
      joined = before.getValue().join(segment);
    }
    Segment after = clean.get(segment.end());
    if (after != null && mayJoin(joined, after, borders)) {
      delete(store, after);
      joined = joined.join(after);
    }
    return joined;
  }

  private boolean mayJoin(Segment first, Segment second, NavigableSet<Bytes> borders) {
    return first.end().equals(second.start())
        && borders.subSet(first.start(), false, second.end(), false).isEmpty()
        && first.records() + second.records() <= mostRecords()
        && first.storedBytes() + second.storedBytes() <= mostBytes();
  }

  /** Whether a segment that may have records lies on both sides of the border. */
  private boolean isCrossed(Bytes border) {
    Segment segment = around(border);
    return segment != null
        && !segment.start().equals(border)
        && (segment.records() > 0 || dirty.containsKey(segment.start()));
  }

  /** Has a segment start here. The part before keeps all of the old count until its recount. */
  private void split(Transaction store, Bytes at) {
    Segment segment = around(at);
    if (segment != null && !segment.start().equals(at)) {
      boolean uncounted = isCrossed(at);
      put(store, segment.endingAt(at), uncounted);
      put(store, Segment.empty(at, segment.end()), uncounted);
    }
  }

  private @Nullable Segment around(Bytes key) {
    Segment segment = find(clean, key);
    return segment != null ? segment : find(dirty, key);
  }

  private static @Nullable Segment find(NavigableMap<Bytes, Segment> among, Bytes key) {
    Map.Entry<Bytes, Segment> floor = among.floorEntry(key);
    return floor != null && floor.getValue().end().compareTo(key) > 0 ? floor.getValue() : null;
  }

  /** The segments that start in the range. */
  private List<Segment> within(Range range) {
    List<Segment> found = new ArrayList<>(clean.subMap(startOf(range), endOf(range)).values());
    found.addAll(dirty.subMap(startOf(range), endOf(range)).values());
    return found;
  }

  /** Stores the segment, in the place of any with the same start. */
  private void put(Transaction store, Segment segment, boolean isDirty) {
    forget(segment.start());
    remember(segment, isDirty);
    store.put(StoreFormat.segmentKey(segment.start().unwrap()), segment.toBytes(isDirty));
  }

  private void delete(Transaction store, Segment segment) {
    forget(segment.start());
    store.delete(StoreFormat.segmentKey(segment.start().unwrap()));
  }

  private void remember(Segment segment, boolean isDirty) {
    (isDirty ? dirty : clean).put(segment.start(), segment);
    addToTotals(segment, 1);
  }

  private void forget(Bytes start) {
    Segment old = clean.containsKey(start) ? clean.remove(start) : dirty.remove(start);
    if (old != null) {
      addToTotals(old, -1);
    }
  }

  private void addToTotals(Segment segment, long sign) {
    weight += sign * (SEGMENT_WEIGHT + segment.sizes().size());
    for (KeyspaceSize size : segment.sizes()) {
      keys += sign * size.keys();
      bytes += sign * size.bytes();
    }
  }

  private Progress progress(boolean passEnded) {
    return new Progress(keys, bytes, pages(), passEnded, dirty.isEmpty());
  }

  private long pages() {
    return 1 + weight / WEIGHT_PER_PAGE;
  }

  private long mostRecords() {
    return pages() * settings.pageRecords();
  }

  private long mostBytes() {
    return pages() * settings.pageBytes();
  }

  private static Bytes startOf(Range range) {
    return Bytes.wrap(RecordFormat.recordKey(Key.firstAt(range.first())));
  }

  private static Bytes endOf(Range range) {
    return Bytes.wrap(RecordFormat.recordKeyAfter(range.last()));
  }
}

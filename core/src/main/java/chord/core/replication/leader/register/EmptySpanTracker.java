package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Span;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.register.EmptySpans.Narrowed;
import chord.core.replication.leader.register.EmptySpans.Tombstones;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rule 10 for pages: learns {@link EmptySpans} from the pages that are read and the tombstones that
 * are written, and takes a key out of them before any value or intent for it goes out. So a span
 * holds no value if this node still leads, which the round that reads the rest of the page
 * confirms.
 *
 * <p>A page locks no key, so it may miss a write that overlaps it. Such a key is left out of what
 * the page teaches.
 */
final class EmptySpanTracker {

  private final Leadership leadership;
  private final Events events;
  private final EmptySpans spans;

  /** The keys that have a value or an intent on its way to the replicas. */
  private final NavigableSet<Key> writing = new TreeSet<>();

  private final Map<Point, List<Reading>> readings = new HashMap<>();
  private BiConsumer<LedRange, Key> onAbsent = (led, key) -> {};

  EmptySpanTracker(Leadership leadership, Events events, Settings settings) {
    this.leadership = leadership;
    this.events = events;
    this.spans = new EmptySpans(settings);
  }

  EmptySpans spans() {
    return spans;
  }

  /** Tells one listener of each key with a sort key that has been deleted, or found absent. */
  void onAbsent(BiConsumer<LedRange, Key> listener) {
    onAbsent = listener;
  }

  /** A key that is about to get its first value may lie in a span that is worth knowing. */
  void noteAbsent(LedRange led, Key key) {
    if (isTracked(key) && key.sortKey().size() > 0) {
      onAbsent.accept(led, key);
    }
  }

  /** Whether the key has no value and no intent, provided that this node still leads. */
  boolean isAbsent(LedRange led, Key key) {
    boolean absent = spans.holds(led.wonBallot(), key);
    if (absent) {
      events.report(Event.EMPTY_SPAN, key.point());
    }
    return absent;
  }

  /** The part of the span to read now. The read must go to a quorum, even if that part is empty. */
  Narrowed narrow(LedRange led, Span span) {
    if (!isTracked(span)) {
      return new Narrowed(span, null);
    }
    Narrowed narrowed = spans.narrow(led.wonBallot(), span);
    if (!narrowed.span().equals(span)) {
      events.report(Event.EMPTY_SPAN, span.low().point());
    }
    return narrowed;
  }

  /** Call it as a page is asked for. What it returns must be given the page, or null on failure. */
  Consumer<@Nullable QuorumPage> beforeRead(LedRange led, Span span) {
    // A write that has ended in doubt is no longer among those on their way, but ends the ballot.
    LedRange now = isTracked(span) ? leadership.at(span.low().point()) : null;
    if (now == null || !now.wonBallot().equals(led.wonBallot())) {
      return page -> {};
    }
    Reading reading = new Reading(led, span);
    writing.subSet(span.low(), span.high()).forEach(key -> reading.overlapping.put(key, false));
    readings.computeIfAbsent(span.low().point(), point -> new ArrayList<>(1)).add(reading);
    return reading::end;
  }

  void beforeWrite(KeyRecord record) {
    Key key = record.key();
    if (isTracked(key) && !record.isGarbage()) {
      writing.add(key);
      spans.exclude(key);
      readingsAt(key).forEach(reading -> reading.overlapping.put(key, false));
    }
  }

  /** The key must still be locked. */
  void afterWrite(LedRange led, KeyRecord record, boolean onQuorum) {
    Key key = record.key();
    if (!isTracked(key)) {
      return;
    }
    if (!record.isGarbage()) {
      writing.remove(key);
    } else if (onQuorum && key.sortKey().size() > 0) {
      for (Reading reading : readingsAt(key)) {
        reading.overlapping.put(key, reading.led.wonBallot().equals(led.wonBallot()));
      }
      spans.add(led.wonBallot(), key, key.successor(), Tombstones.at(key));
      onAbsent.accept(led, key);
    }
  }

  private List<Reading> readingsAt(Key key) {
    return readings.getOrDefault(key.point(), List.of());
  }

  private static boolean isTracked(Key key) {
    return key.space() == Key.ITEMS || key.space() == Key.ENTRIES;
  }

  /** Whether it lies within one partition, and asks for every record there. */
  private static boolean isTracked(Span span) {
    Key low = span.low();
    return isTracked(low)
        && span.wants(low)
        && low.withSortKey(span.high().sortKey()).equals(span.high());
  }

  /** A page that has been asked for. */
  private final class Reading {

    final LedRange led;
    final Span span;

    /** The keys written while it is read, and whether each one's last write has deleted it. */
    final NavigableMap<Key, Boolean> overlapping = new TreeMap<>();

    Reading(LedRange led, Span span) {
      this.led = led;
      this.span = span;
    }

    void end(@Nullable QuorumPage page) {
      List<Reading> others = requireNonNull(readings.get(span.low().point()));
      others.remove(this);
      if (others.isEmpty()) {
        readings.remove(span.low().point());
      }
      if (page == null) {
        return;
      }
      Key next = page.next();
      if (next == null) {
        learn(page, span.low(), span.high());
      } else if (next.compareTo(span.low()) >= 0 && next.compareTo(span.high()) < 0) {
        learn(
            page,
            span.descending() ? next.successor() : span.low(),
            span.descending() ? span.high() : next);
      }
    }

    /** The page shows all the records in [low, high). A tombstone counts if a quorum holds it. */
    private void learn(QuorumPage page, Key low, Key high) {
      NavigableMap<Key, Boolean> deleted = overlapping;
      page.rows()
          .forEach(
              (key, row) ->
                  deleted.putIfAbsent(
                      key,
                      requireNonNull(row.record()).isGarbage()
                          && led.group().isQuorum(row.holders())));
      Key from = low;
      Tombstones seen = null;
      for (Map.Entry<Key, Boolean> row : deleted.subMap(low, high).entrySet()) {
        if (row.getValue()) {
          seen = Tombstones.at(row.getKey()).plus(seen);
        } else {
          spans.add(led.wonBallot(), from, row.getKey(), seen);
          from = row.getKey().successor();
          seen = null;
        }
      }
      spans.add(led.wonBallot(), from, high, seen);
    }
  }
}

package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Span;
import chord.core.replication.leader.quorum.WonBallot;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A cache of the stretches of partitions that hold no value, each under the ballot that found it
 * so. {@link EmptySpanTracker} keeps it true.
 *
 * <p>Skipping a span in the middle of a read costs a round, so only a <em>long</em> one is kept
 * there: one with enough tombstones to pay for that. At either end of a partition any span is kept,
 * since it is free to skip, and purged tombstones slow a store down although no read shows them.
 */
final class EmptySpans {

  /**
   * The part of a span to read first.
   *
   * @param next where to go on after it; null if nothing is left
   */
  record Narrowed(Span span, @Nullable Key next) {}

  /** About how many tombstones were seen, and between which keys. */
  record Tombstones(Key first, Key last, long count) {

    static Tombstones at(Key key) {
      return new Tombstones(key, key, 1);
    }

    Tombstones plus(@Nullable Tombstones other) {
      return other == null
          ? this
          : new Tombstones(min(first, other.first), max(last, other.last), count + other.count);
    }

    /** Those on one side of a key. Of a run that it divides, each side is taken to have half. */
    @Nullable Tombstones beside(Key key, boolean below) {
      if (key.compareTo(first) < 0 || key.compareTo(last) > 0) {
        return below == (key.compareTo(last) > 0) ? this : null;
      }
      return new Tombstones(below ? first : key, below ? key : last, count / 2);
    }
  }

  /** No key in [low, high) has a value. */
  private record Empty(Key low, Key high, @Nullable Tombstones seen) {

    int weight() {
      return OVERHEAD + 2 * (KeyRecord.weight(low, null) + KeyRecord.weight(high, null));
    }
  }

  /** One point's spans, by their low ends. No two touch. */
  private record Partition(WonBallot wonBallot, NavigableMap<Key, Empty> spans) {}

  /** Spans that share a bound on memory, the least recently used first. */
  private static final class Pool {
    final Set<Empty> spans = new LinkedHashSet<>();
    long bytes;
  }

  /** Above the sort key of every item and entry. */
  static final Bytes END = Bytes.wrap(new byte[] {-1});

  /** What a span takes on the heap, beyond its keys. */
  private static final int OVERHEAD = 256;

  /** Each pool may take this share of the read cache's size, on top of it. */
  private static final int POOL_SHARE = 8;

  /** A span is long if its tombstones would fill this share of a page. */
  private static final int PAGE_SHARE = 32;

  private final Map<Point, Partition> partitions = new HashMap<>();
  private final Pool longSpans = new Pool();

  /** Apart, so that queries of many partitions evict no long span. */
  private final Pool ends = new Pool();

  private final long poolBytes;
  private final int leastTombstones;

  EmptySpans(Settings settings) {
    poolBytes = settings.cachedBytes() / POOL_SHARE;
    leastTombstones = leastTombstones(settings);
  }

  /** How many tombstones make a span long. */
  static int leastTombstones(Settings settings) {
    return Math.max(1, settings.pageRecords() / PAGE_SHARE);
  }

  /** Notes that no key in [low, high) has a value, and merges that with the spans it touches. */
  void add(WonBallot wonBallot, Key low, Key high, @Nullable Tombstones seen) {
    if (low.compareTo(high) >= 0) {
      return;
    }
    NavigableMap<Key, Empty> spans = spansAt(wonBallot, low.point());
    Empty merged = new Empty(low, high, seen);
    for (Empty other = valueOf(spans.floorEntry(high));
        other != null && other.high.compareTo(low) >= 0;
        other = valueOf(spans.lowerEntry(other.low))) {
      remove(other);
      merged =
          new Empty(
              min(merged.low, other.low),
              max(merged.high, other.high),
              other.seen == null ? merged.seen : other.seen.plus(merged.seen));
    }
    keep(wonBallot, merged);
  }

  /** Takes the key out of any span that holds it, whatever its ballot. */
  void exclude(Key key) {
    Partition partition = partitions.get(key.point());
    Empty span = partition == null ? null : holding(partition.spans, key);
    if (partition != null && span != null) {
      remove(span);
      Tombstones seen = span.seen;
      Tombstones below = seen == null ? null : seen.beside(key, true);
      Tombstones above = seen == null ? null : seen.beside(key, false);
      keep(partition.wonBallot, new Empty(span.low, key, below));
      keep(partition.wonBallot, new Empty(key.successor(), span.high, above));
    }
  }

  /** Trims both ends of a span of one partition, and stops it at the first empty span within. */
  Narrowed narrow(WonBallot wonBallot, Span span) {
    NavigableMap<Key, Empty> spans = spansAt(wonBallot, span.low().point());
    Key low = span.low();
    Key high = span.high();
    Empty atLow = holding(spans, low);
    if (atLow != null) {
      low = min(used(atLow).high, high);
    }
    Empty atHigh = valueOf(spans.lowerEntry(high));
    if (atHigh != null && atHigh.high.compareTo(high) >= 0) {
      high = max(used(atHigh).low, low);
    }
    Empty within = valueOf(span.descending() ? spans.lowerEntry(high) : spans.higherEntry(low));
    if (within == null || within.low.compareTo(low) <= 0 || within.high.compareTo(high) >= 0) {
      return new Narrowed(span.between(low, high), null);
    }
    return span.descending()
        ? new Narrowed(span.between(used(within).high, high), within.low)
        : new Narrowed(span.between(low, used(within).low), within.high);
  }

  boolean holds(WonBallot wonBallot, Key key) {
    return holding(spansAt(wonBallot, key.point()), key) != null;
  }

  /** Whether the key is at one end of a long span, with another long span further that way. */
  boolean facesAnother(WonBallot wonBallot, Key key, boolean descending) {
    NavigableMap<Key, Empty> spans = spansAt(wonBallot, key.point());
    Empty own = holding(spans, key);
    if (own == null || !isLong(own)) {
      return false;
    }
    Empty other = valueOf(descending ? spans.lowerEntry(own.low) : spans.higherEntry(own.low));
    return other != null
        && isLong(other)
        && (descending ? own.low.equals(key) : own.high.equals(key.successor()));
  }

  /** Drops the point's spans if they are another ballot's. */
  private NavigableMap<Key, Empty> spansAt(WonBallot wonBallot, Point point) {
    Partition partition = partitions.get(point);
    if (partition == null) {
      return Collections.emptyNavigableMap();
    }
    if (!partition.wonBallot.equals(wonBallot)) {
      List.copyOf(partition.spans.values()).forEach(this::remove);
    }
    return partition.spans;
  }

  private void keep(WonBallot wonBallot, Empty span) {
    boolean atAnEnd = span.low.sortKey().size() == 0 || span.high.sortKey().equals(END);
    if (span.low.equals(span.high) || !(atAnEnd || isLong(span))) {
      return;
    }
    partitions
        .computeIfAbsent(span.low.point(), point -> new Partition(wonBallot, new TreeMap<>()))
        .spans
        .put(span.low, span);
    Pool pool = poolOf(span);
    pool.spans.add(span);
    pool.bytes += span.weight();
    while (pool.bytes > poolBytes) {
      remove(pool.spans.iterator().next());
    }
  }

  private void remove(Empty span) {
    NavigableMap<Key, Empty> spans = requireNonNull(partitions.get(span.low.point())).spans;
    spans.remove(span.low);
    if (spans.isEmpty()) {
      partitions.remove(span.low.point());
    }
    Pool pool = poolOf(span);
    pool.spans.remove(span);
    pool.bytes -= span.weight();
  }

  private Empty used(Empty span) {
    Set<Empty> byAge = poolOf(span).spans;
    byAge.remove(span);
    byAge.add(span);
    return span;
  }

  private Pool poolOf(Empty span) {
    return isLong(span) ? longSpans : ends;
  }

  private boolean isLong(Empty span) {
    return span.seen != null && span.seen.count >= leastTombstones;
  }

  private static @Nullable Empty holding(NavigableMap<Key, Empty> spans, Key key) {
    Empty span = valueOf(spans.floorEntry(key));
    return span != null && key.compareTo(span.high) < 0 ? span : null;
  }

  private static @Nullable Empty valueOf(Map.@Nullable Entry<Key, Empty> entry) {
    return entry == null ? null : entry.getValue();
  }

  private static Key min(Key a, Key b) {
    return a.compareTo(b) <= 0 ? a : b;
  }

  private static Key max(Key a, Key b) {
    return a.compareTo(b) >= 0 ? a : b;
  }
}

package chord.core.id;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A partial map from points to values, stored as runs of equal values.
 *
 * <p>The runs are only compression: every operation means the same as doing it to each point.
 */
public final class RangeMap<V> {
  /** A stretch of points with one value. */
  public record Run<V>(Range range, V value) {}

  private static final int[] NO_WORDS = {};

  /** In order. Lookups far outnumber changes, so this is a list and not a tree. */
  private final List<Run<V>> runs = new ArrayList<>();

  /** The high word of each run's first point, so that a search follows no pointers. */
  private int[] highWords = NO_WORDS;

  public @Nullable V get(Point point) {
    Run<V> run = runAt(point);
    return run == null ? null : run.value();
  }

  /** The whole run that holds the point. */
  public @Nullable Run<V> runAt(Point point) {
    int begun = begunBy(point);
    return begun > 0 && reaches(begun - 1, point) ? runs.get(begun - 1) : null;
  }

  public List<Run<V>> runs() {
    return List.copyOf(runs);
  }

  /** The runs that overlap the range, whole and in order. */
  public List<Run<V>> overlapping(Range range) {
    int from = endedBefore(range.first());
    int to = begunBy(range.last());
    return switch (to - from) {
      case 0 -> List.of();
      case 1 -> List.of(runs.get(from));
      default -> List.copyOf(runs.subList(from, to));
    };
  }

  /** The runs that overlap the range, cut to fit it. */
  public List<Run<V>> within(Range range) {
    List<Run<V>> cut = new ArrayList<>();
    for (Run<V> run : overlapping(range)) {
      cut.add(new Run<>(run.range().intersection(range), run.value()));
    }
    return cut;
  }

  /** The first run's part of the range, if any run overlaps it. */
  public @Nullable Range firstWithin(Range range) {
    int first = endedBefore(range.first());
    return first < begunBy(range.last()) ? runs.get(first).range().intersection(range) : null;
  }

  /** The parts of the range that have no value. */
  public List<Range> gaps(Range range) {
    List<Range> gaps = new ArrayList<>();
    Point from = range.first();
    for (Run<V> run : within(range)) {
      if (!run.range().first().equals(from)) {
        gaps.add(new Range(from, run.range().first().previous()));
      }
      if (run.range().last().equals(range.last())) {
        return gaps;
      }
      from = run.range().last().next();
    }
    gaps.add(new Range(from, range.last()));
    return gaps;
  }

  public void put(Range range, V value) {
    Point first = range.first();
    Point last = range.last();
    Run<V> before = first.equals(Point.ZERO) ? null : runAt(first.previous());
    if (before != null && before.value().equals(value)) {
      first = before.range().first();
    }
    Run<V> after = last.equals(Point.MAX) ? null : runAt(last.next());
    if (after != null && after.value().equals(value)) {
      last = after.range().last();
    }
    remove(new Range(first, last));
    store(first, last, value);
  }

  /** Changes every point of the range. Null stands for no value, going in and coming out. */
  public void update(Range range, Function<@Nullable V, @Nullable V> change) {
    List<Run<V>> present = within(range);
    for (Range gap : gaps(range)) {
      set(gap, change.apply(null));
    }
    for (Run<V> run : present) {
      set(run.range(), change.apply(run.value()));
    }
  }

  public void remove(Range range) {
    int from = endedBefore(range.first());
    int to = begunBy(range.last());
    if (from == to) {
      return;
    }
    Run<V> head = runs.get(from);
    Run<V> tail = runs.get(to - 1);
    System.arraycopy(highWords, to, highWords, from, runs.size() - to);
    runs.subList(from, to).clear();
    if (head.range().first().compareTo(range.first()) < 0) {
      store(head.range().first(), range.first().previous(), head.value());
    }
    if (tail.range().last().compareTo(range.last()) > 0) {
      store(range.last().next(), tail.range().last(), tail.value());
    }
  }

  /** The number of runs. */
  public int size() {
    return runs.size();
  }

  private void set(Range range, @Nullable V value) {
    if (value == null) {
      remove(range);
    } else {
      put(range, value);
    }
  }

  /** Adds a run where there is none. */
  private void store(Point first, Point last, V value) {
    int index = begunBy(first);
    if (runs.size() == highWords.length) {
      highWords = Arrays.copyOf(highWords, 2 * runs.size() + 2);
    }
    System.arraycopy(highWords, index, highWords, index + 1, runs.size() - index);
    highWords[index] = first.high();
    runs.add(index, new Run<>(new Range(first, last), value));
  }

  /** How many runs begin at or before the point. */
  private int begunBy(Point point) {
    int low = 0;
    int high = runs.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      int order = Integer.compareUnsigned(highWords[middle], point.high());
      if (order < 0 || (order == 0 && runs.get(middle).range().first().compareTo(point) <= 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** How many runs end before the point. */
  private int endedBefore(Point point) {
    int begun = begunBy(point);
    return begun > 0 && reaches(begun - 1, point) ? begun - 1 : begun;
  }

  private boolean reaches(int index, Point point) {
    return runs.get(index).range().last().compareTo(point) >= 0;
  }
}

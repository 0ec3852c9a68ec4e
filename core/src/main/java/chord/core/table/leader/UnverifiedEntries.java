package chord.core.table.leader;

import chord.core.Settings;
import chord.core.id.Range;
import chord.core.port.Scheduler;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.replication.leader.LeaderApi;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The index entries led from here that may be stale: those just written or about to be replaced,
 * until the item's leader reports how its write ended. The list is only in memory, so after a
 * takeover, or when it overflows, a whole range is scanned.
 */
final class UnverifiedEntries {
  /**
   * Only a report of this version verifies the entry; none does if that is null. The serial tells
   * one mark of an entry from the next.
   */
  private record Mark(long serial, long since, @Nullable Stamp version) {}

  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final BackgroundScan scan;

  /** Oldest first. */
  private final Map<Key, Mark> marks = new LinkedHashMap<>();

  private long serial;

  UnverifiedEntries(
      Scheduler scheduler, Settings settings, LeaderApi leaderApi, BackgroundScan scan) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.scan = scan;
  }

  void add(Key entry, @Nullable Stamp version) {
    marks.remove(entry);
    if (marks.size() < limit()) {
      marks.put(entry, new Mark(++serial, scheduler.nanoTime(), version));
      scan.wake();
    } else {
      Range led = leaderApi.ledAround(entry.point());
      if (led != null) {
        scan.markDue(led);
      }
    }
  }

  /** Has the entry checked, and leaves it its place if it is waiting already. */
  void addIfAbsent(Key entry) {
    if (!marks.containsKey(entry)) {
      add(entry, null);
    }
  }

  void verify(Key entry, Stamp version) {
    marks.computeIfPresent(entry, (same, mark) -> version.equals(mark.version()) ? null : mark);
  }

  void remove(Key entry) {
    marks.remove(entry);
  }

  /** Returns a task that removes the entry's present mark, but leaves any later one in place. */
  Runnable unmarker(Key entry) {
    Mark mark = marks.get(entry);
    return () -> marks.remove(entry, mark);
  }

  /** A page of the entries that have waited long enough for their reports. */
  List<Key> overdue() {
    long grace = settings.probeTimeout().toNanos();
    return marks.entrySet().stream()
        .takeWhile(mark -> scheduler.nanoTime() - mark.getValue().since() >= grace)
        .limit(Pacing.width(settings))
        .map(Map.Entry::getKey)
        .toList();
  }

  boolean isEmpty() {
    return marks.isEmpty();
  }

  /** Whether a scan should wait, since what it cannot decide could overflow and restart it. */
  boolean isCrowded() {
    return marks.size() >= limit() / 2;
  }

  /** Whether expired entries should wait, so that they never hold up a scan by crowding it. */
  boolean isBusy() {
    return marks.size() >= limit() / 4;
  }

  private int limit() {
    return 4 * settings.requestLimit();
  }
}

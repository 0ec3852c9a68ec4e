package chord.core.replication.leader.quorum;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.port.Scheduler;
import chord.core.replication.KeyRecord;
import chord.core.replication.Value;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Marks the points that need an anti-entropy pass, so that a quiet ring never reads its data.
 *
 * <p>Rule 10 lets a get trust the leader's own replica where no member lags. So while a point is
 * led, only a pass that has compared all its records may clear such a mark. A move can be such a
 * pass.
 */
public final class RepairBacklog {
  /** Why a range needs a pass. */
  public enum Need {
    /** A member that answers may lack a record or an install. */
    LAG,
    /** The same for a silent member. It waits until that member is back or replaced. */
    ABSENCE,
    /** There are values past their deadline. A quorum is enough to delete them. */
    EXPIRY,
    /** There are tombstones. They wait until every member answers. */
    PURGE
  }

  /** Past this many runs, a mark on one point stands for its whole led range. */
  private static final int MOST_RUNS = 256;

  /** Marking waits this many {@link Settings#moment}s more, so that it never runs nonstop. */
  private static final int LEAST_DELAY = 4;

  private final Scheduler scheduler;
  private final RingClock clock;
  private final Settings settings;
  private final Consumer<Range> onWork;

  /**
   * Each mark holds the count of passes begun when it was made, so that a pass clears only the
   * marks that are older than itself.
   */
  private final Map<Need, RangeMap<Long>> marks = new EnumMap<>(Need.class);

  /** The earliest deadline in each range that has any. */
  private final RangeMap<Long> deadlines = new RangeMap<>();

  /** The ranges with new tombstones, which will soon be marked for a purge. */
  private final RangeMap<Boolean> deletes = new RangeMap<>();

  private long passes;
  private boolean markingScheduled;

  public RepairBacklog(
      Scheduler scheduler, RingClock clock, Settings settings, Consumer<Range> onWork) {
    this.scheduler = scheduler;
    this.clock = clock;
    this.settings = settings;
    this.onWork = onWork;
    Stream.of(Need.values()).forEach(need -> marks.put(need, new RangeMap<>()));
  }

  /** Marks part of a led range. */
  public void note(Need need, Range part, Range led) {
    RangeMap<Long> marked = marks(need);
    Run<Long> present = marked.runAt(part.first());
    if (present == null || present.value() != passes || !present.range().contains(part)) {
      marked.put(marked.size() < MOST_RUNS ? part : led, passes);
      onWork.accept(led);
    }
  }

  /**
   * Has a later pass visit the range, if this record is a tombstone or has a deadline. With an
   * intent it is written again first.
   */
  public void noteExpiring(Range range, KeyRecord record) {
    if (record.intent() != null) {
      return;
    }
    if (record.value() == null) {
      Run<Boolean> noted = deletes.runAt(range.first());
      if (noted == null || !noted.range().contains(range)) {
        deletes.put(range, true);
      }
      scheduleMarking();
    } else {
      noteDeadline(range, record.value().expiresAt());
    }
  }

  /** Has a pass visit the range after this time, unless that is {@link Value#FOREVER}. */
  public void noteDeadline(Range range, long due) {
    if (due != Value.FOREVER) {
      Run<Long> noted = deadlines.runAt(range.first());
      if (noted == null || noted.value() > due || !noted.range().contains(range)) {
        deadlines.update(range, old -> old == null ? due : Math.min(old, due));
      }
      scheduleMarking();
    }
  }

  public boolean isLagging(Range range) {
    return first(List.of(Need.LAG, Need.ABSENCE), range) != null;
  }

  boolean isLagging(Point point) {
    return marks(Need.LAG).get(point) != null || marks(Need.ABSENCE).get(point) != null;
  }

  /** The first part of the range that has one of the needs. */
  public @Nullable Range first(List<Need> needs, Range range) {
    Range first = null;
    for (Need need : needs) {
      Range marked = marks(need).firstWithin(range);
      if (marked != null && (first == null || marked.first().compareTo(first.first()) < 0)) {
        first = marked;
      }
    }
    return first;
  }

  /** Returns the number by which the new pass clears marks. */
  public long beginPass() {
    return ++passes;
  }

  /** The pass has met these needs in the range. */
  public void clear(List<Need> needs, Range range, long pass) {
    for (Need need : needs) {
      marks(need).update(range, mark -> mark != null && mark >= pass ? mark : null);
    }
  }

  public void forget(Range range) {
    marks.values().forEach(marked -> marked.remove(range));
    deadlines.remove(range);
    deletes.remove(range);
  }

  private RangeMap<Long> marks(Need need) {
    return requireNonNull(marks.get(need));
  }

  private void scheduleMarking() {
    if (!markingScheduled && deadlines.size() + deletes.size() > 0) {
      markingScheduled = true;
      Duration delay = settings.moment().multipliedBy(LEAST_DELAY);
      scheduler.after(settings.purgeAfter().plus(delay), this::markWhatIsDue);
    }
  }

  private void markWhatIsDue() {
    markingScheduled = false;
    deletes.runs().forEach(run -> note(Need.PURGE, run.range(), run.range()));
    deletes.remove(Range.ALL);
    for (Run<Long> run : deadlines.runs()) {
      if (clock.judge(run.value()) == Verdict.PASSED) {
        note(Need.EXPIRY, run.range(), run.range());
        deadlines.remove(run.range());
      }
    }
    scheduleMarking();
  }
}

package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.port.Scheduler;
import chord.core.replication.KeyRecord;
import java.time.Duration;

/** The ranges that need a repair pass, so that a quiet ring never reads its data. */
final class Backlog {
  /** Each page read in search of tombstones puts the next search off by this many moments. */
  private static final int REST_PER_PAGE = 4;

  private final Scheduler scheduler;
  private final Settings settings;
  private final Runnable onWork;

  // Each mark holds the number of passes begun before it, so a pass clears only those it covers.
  private final RangeMap<Long> lagging = new RangeMap<>();
  private final RangeMap<Long> purgeable = new RangeMap<>();

  /** The earliest time, on the calendar, at which a range has something to purge. */
  private final RangeMap<Long> deadlines = new RangeMap<>();

  private long passes;
  private long pagesSearched;
  private boolean ripening;

  Backlog(Scheduler scheduler, Settings settings, Runnable onWork) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.onWork = onWork;
  }

  /** Some member may lack a record or an install. */
  void noteLag(Range range) {
    lagging.put(range, passes);
    onWork.run();
  }

  /** The range has this record. If it is a tombstone or has a deadline, a pass will come for it. */
  void noteMortal(Range range, KeyRecord record) {
    if (record.isMortal()) {
      long due = record.value() == null ? Long.MIN_VALUE : record.value().expiresAt();
      Run<Long> noted = deadlines.runAt(range.first());
      if (noted == null || noted.value() > due || !noted.range().contains(range)) {
        deadlines.update(range, old -> old == null ? due : Math.min(old, due));
      }
      keepRipening();
    }
  }

  private void keepRipening() {
    if (!ripening && deadlines.size() > 0) {
      ripening = true;
      Duration rest = settings.moment().multipliedBy(REST_PER_PAGE * (1 + pagesSearched));
      scheduler.after(settings.purgeAfter().plus(rest), this::ripen);
      pagesSearched = 0;
    }
  }

  /**
   * A pass has read a page of the range. A large store with steady deletes must not scan nonstop.
   */
  void notePage(Range range) {
    pagesSearched += isPurgeable(range) ? 1 : 0;
  }

  boolean isLagging(Range range) {
    return !lagging.overlapping(range).isEmpty();
  }

  boolean isPurgeable(Range range) {
    return !purgeable.overlapping(range).isEmpty();
  }

  /** Starts a pass, and returns what to run if it succeeds. */
  Runnable beginPass(Range range) {
    long pass = ++passes;

    return () -> {
      lagging.update(range, mark -> mark != null && mark >= pass ? mark : null);
      purgeable.update(range, mark -> mark != null && mark >= pass ? mark : null);
    };
  }

  void forget(Range range) {
    lagging.remove(range);
    purgeable.remove(range);
    deadlines.remove(range);
  }

  private void ripen() {
    ripening = false;
    for (Run<Long> run : deadlines.runs()) {
      if (run.value() <= scheduler.wallMillis()) {
        purgeable.put(run.range(), passes);
        deadlines.remove(run.range());
        onWork.run();
      }
    }
    keepRipening();
  }
}

package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.port.Scheduler;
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
  private final RangeMap<Boolean> newlyDeleted = new RangeMap<>();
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

  void noteTombstone(Range range) {
    newlyDeleted.put(range, true);
    if (!ripening) {
      ripening = true;
      Duration rest = settings.moment().multipliedBy(REST_PER_PAGE * pagesSearched);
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
  }

  private void ripen() {
    ripening = false;
    for (Run<Boolean> run : newlyDeleted.runs()) {
      purgeable.put(run.range(), passes);
    }
    newlyDeleted.remove(Range.ALL);
    onWork.run();
  }
}

package chord.core.table.leader;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.port.Scheduler;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.format.EntryValue;
import chord.core.table.format.TableKeys;
import java.util.List;

/**
 * Finds the index entries whose items' deadlines have passed, and makes them {@link
 * UnverifiedEntries}. The {@link IndexCleaner} then asks each item's leader, which alone says that
 * an item has expired. So a wrong clock here costs a check, but never an entry.
 *
 * <p>It keeps only the earliest deadline of each led range, and searches the range once that has
 * passed. A new leader learns the deadlines from the check of every entry that follows a takeover.
 */
final class ExpiringEntries {
  /**
   * Each page of a search puts the next search off by this many {@link Settings#moment}s, so that a
   * large index whose items expire steadily is not read nonstop.
   */
  private static final int DELAY_PER_PAGE = 4;

  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final UnverifiedEntries unverified;
  private final BackgroundScan scan;
  private final RangeMap<Long> earliest = new RangeMap<>();
  private long pagesSearched;

  /** Whether a search is running or scheduled. */
  private boolean active;

  ExpiringEntries(
      Scheduler scheduler, Settings settings, LeaderApi leaderApi, UnverifiedEntries unverified) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.unverified = unverified;
    this.scan = new BackgroundScan(scheduler, settings, leaderApi, this::step);
  }

  /** Has a later search find the entry, which holds this deadline. */
  void note(Key entry, long itemExpiresAt) {
    Range led = itemExpiresAt == Value.FOREVER ? null : leaderApi.ledAround(entry.point());
    if (led != null) {
      earliest.update(led, old -> old == null ? itemExpiresAt : Math.min(old, itemExpiresAt));
      scheduleSearch();
    }
  }

  private void scheduleSearch() {
    if (!active && earliest.size() > 0) {
      active = true;
      long moments = DELAY_PER_PAGE * (1 + pagesSearched);
      pagesSearched = 0;
      scheduler.after(
          settings.purgeAfter().plus(settings.moment().multipliedBy(moments)), this::startSearch);
    }
  }

  private void startSearch() {
    for (RangeMap.Run<Long> run : earliest.runs()) {
      if (leaderApi.firstLed(run.range()) == null) {
        earliest.remove(run.range());
      } else if (leaderApi.judge(run.value()) == Verdict.PASSED) {
        earliest.remove(run.range());
        scan.add(run.range(), TableKeys.ENTRIES);
      }
    }
    scan.wake();
  }

  private void step() {
    if (scan.isEmpty()) {
      scan.sleep();
      active = false;
      scheduleSearch();
    } else if (unverified.isBusy()) {
      scan.sleep();
      scan.wake();
    } else {
      pagesSearched++;
      scan.nextRecords(this::inspect);
    }
  }

  private void inspect(List<KeyRecord> entries) {
    for (KeyRecord entry : entries) {
      long deadline = EntryValue.of(requireNonNull(entry.value())).itemExpiresAt();
      if (leaderApi.judge(deadline) == Verdict.PASSED) {
        unverified.addIfAbsent(entry.key());
      } else {
        note(entry.key(), deadline);
      }
    }
    scan.endStep();
  }
}

package chord.adapter.rocksdb;

import static java.util.Objects.requireNonNull;

import chord.adapter.rocksdb.ValueFile.Entry;
import chord.core.replication.Invariants;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The garbage collector of the {@link ValueLog}. It runs in short steps on the store's thread,
 * between two groups of transactions, so no write can race with it.
 *
 * <ul>
 *   <li>A <em>census</em> looks up the key of each value that is counted as live, and releases
 *       those that blind changes have ended. It reads no value.
 *   <li><em>Cleaning</em> moves the live values out of the file with the largest share of garbage,
 *       which is then deleted.
 * </ul>
 */
final class ValueCollector {
  static final long NEVER = Long.MAX_VALUE;

  private static final long REVIEW_NANOS = Duration.ofSeconds(5).toNanos();
  private static final int CENSUS_STEP_ENTRIES = 256;
  private static final int CLEANING_STEP_ENTRIES = 64;
  private static final long LEAST_STEP_BYTES = 1 << 20;
  private static final long MOST_STEP_BYTES = 8 << 20;

  /** A rest is this many times as long as its step, which leaves clients most of the thread. */
  private static final int REST_PER_STEP = 3;

  /** Small puts seldom replace large values, so they earn only this small a part of the time. */
  private static final int PAUSE_PER_CENSUS = 100;

  /** The entries of a file from an offset on. */
  private record Place(long file, int offset) {}

  private final SeparatingStore store;
  private final ValueLog log;
  private final long reserve;
  private @Nullable Place census;
  private @Nullable Place cleaning;
  private long restUntil;

  /** The store's counts when the last census began. One follows each start. */
  private long dropsSeen = -1;

  private long blindPutsSeen;
  private long censusLastFile;
  private long censusNanos;
  private long censusPauseUntil;

  /** What the store's users, and not this collector, had released at certain times. */
  private long releasedAtStep;

  private long releasedAtReview;
  private long releasedAtReviewBefore;
  private long releasedHere;
  private long reviewedAt;

  ValueCollector(SeparatingStore store, long reserve, long now) {
    this.store = store;
    this.log = store.log();
    this.reserve = reserve;
    this.restUntil = now;
    this.reviewedAt = now;
    this.censusPauseUntil = now;
  }

  /**
   * Makes and commits a step, if one is due.
   *
   * @param free the bytes that are free on the volume
   * @return how soon the next step may be due, or {@link #NEVER} if there is no work
   */
  long step(long now, long free) {
    long released = log.released() - releasedHere;
    if (now - reviewedAt >= REVIEW_NANOS) {
      reviewedAt = now;
      releasedAtReviewBefore = releasedAtReview;
      releasedAtReview = released;
    }
    long debt = released - releasedAtStep;
    if (now - restUntil < 0 && debt < LEAST_STEP_BYTES) {
      return restUntil - now; // Under heavy writes it cannot rest, or garbage would pile up.
    }
    releasedAtStep = released;
    if (census == null && isCensusDue(now, free)) {
      beginCensus();
    }
    long growth = released - releasedAtReviewBefore;
    if (census == null && !findFileToClean(growth, free)) {
      return NEVER;
    }
    long began = System.nanoTime();
    if (census != null) {
      census = count(census, now);
      store.commit();
    }
    long budget = Math.max(LEAST_STEP_BYTES, Math.min(MOST_STEP_BYTES, debt));
    while (budget > 0 && findFileToClean(growth, free)) {
      budget -= clean(requireNonNull(cleaning), budget);
      store.commit();
    }
    releasedHere = log.released() - released;
    restUntil = now + (1 + REST_PER_STEP) * (System.nanoTime() - began);
    return 0;
  }

  private boolean isCensusDue(long now, long free) {
    boolean mayCount = free < reserve || now - censusPauseUntil >= 0;
    return log.live() > 0
        && (store.drops() > dropsSeen || (store.blindPuts() > blindPutsSeen && mayCount));
  }

  private void beginCensus() {
    dropsSeen = store.drops();
    blindPutsSeen = store.blindPuts();
    censusNanos = 0;
    censusLastFile = log.files().lastKey();
    census = new Place(log.files().firstKey(), 0);
  }

  private @Nullable Place count(Place from, long now) {
    long began = System.nanoTime();
    List<Entry> entries = log.entries(from.file(), from.offset(), CENSUS_STEP_ENTRIES);
    entries.forEach(store::releaseIfDead);
    censusNanos += System.nanoTime() - began;
    censusPauseUntil = now + Math.max(REVIEW_NANOS, PAUSE_PER_CENSUS * censusNanos);
    if (entries.size() == CENSUS_STEP_ENTRIES) {
      return after(entries.get(entries.size() - 1));
    }
    Long next = log.files().higherKey(from.file());
    return next == null || next > censusLastFile ? null : new Place(next, 0);
  }

  /**
   * While values are being replaced, a file that waits has fewer to move, so some garbage is left
   * however small the store is. But none is left that would make the volume full.
   *
   * @param growth how much of the garbage has come lately
   */
  private boolean isWorthCleaning(long growth, long free) {
    long garbage = log.garbage();
    if (garbage > Math.max(0, free - reserve)) {
      return free >= reserve / 4; // With less, it could take the room that deletes need.
    }
    return Reclaimer.isWorthRewriting(log.live() + garbage, garbage, growth)
        && (garbage >= reserve / 4 || Reclaimer.hasSettled(garbage, growth));
  }

  /** Whether a file is being cleaned. If none was, it begins with one if that is worth it. */
  private boolean findFileToClean(long growth, long free) {
    if (cleaning != null && log.files().containsKey(cleaning.file())) {
      return true;
    }
    cleaning = null;
    if (isWorthCleaning(growth, free)) {
      ValueFile emptiest =
          Collections.max(
              log.files().values(),
              Comparator.comparingDouble(file -> (double) file.garbage() / file.written()));
      store.endFile(emptiest.number());
      cleaning = new Place(emptiest.number(), 0);
    }
    return cleaning != null;
  }

  /** Returns how many bytes it has moved. */
  private long clean(Place from, long mostBytes) {
    List<Entry> entries = log.entries(from.file(), from.offset(), CLEANING_STEP_ENTRIES);
    Invariants.check(!entries.isEmpty(), "a file of values goes with its last entry");
    long moved = 0;
    for (Entry entry : entries) {
      if (moved < mostBytes) {
        store.relocate(entry);
        moved += entry.length();
        cleaning = after(entry);
      }
    }
    return moved;
  }

  private static Place after(Entry entry) {
    return new Place(entry.file(), entry.offset() + 1);
  }
}

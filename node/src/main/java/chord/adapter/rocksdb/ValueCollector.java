package chord.adapter.rocksdb;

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
 *       which is then deleted. {@link CleaningPolicy} says when.
 * </ul>
 */
final class ValueCollector {
  static final long NEVER = Long.MAX_VALUE;

  private static final int CENSUS_STEP_ENTRIES = 256;
  private static final int CLEANING_STEP_ENTRIES = 64;
  private static final long STEP_BYTES = 1 << 20;
  private static final long MOST_BYTES_FOR_DEBT = 16 << 20;

  /** A rest is this many times as long as its step, which leaves clients most of the thread. */
  private static final int REST_PER_STEP = 3;

  /** Small puts seldom replace large values, so they earn only this small a part of the time. */
  private static final int PAUSE_PER_CENSUS = 100;

  private static final long LEAST_PAUSE_NANOS = Duration.ofSeconds(5).toNanos();

  /** The entries of a file from an offset on. */
  private record Place(long file, int offset) {}

  private final SeparatingStore store;
  private final ValueLog log;
  private final long reserve;
  private final CleaningPolicy policy;
  private long restUntil;

  /** Of the bytes that the log has released: this collector's, and clients' up to the last step. */
  private long releasedHere;

  private long releasedByClients;

  private @Nullable Place census;
  private long censusLastFile;
  private long censusNanos;
  private long censusPauseUntil;

  /** The store's counts when the last census began. One follows each start. */
  private long dropsSeen = -1;

  private long blindPutsSeen;

  private @Nullable Place cleaning;

  ValueCollector(SeparatingStore store, long reserve, long now) {
    this.store = store;
    this.log = store.log();
    this.reserve = reserve;
    this.policy = new CleaningPolicy(reserve, now);
    this.restUntil = now;
    this.censusPauseUntil = now;
  }

  /**
   * Makes and commits a step, if one is due.
   *
   * @param free the bytes that are free on the volume
   * @return how soon the next step may be due, or {@link #NEVER} if there is no work
   */
  long step(long now, long free) {
    long debt = log.released() - releasedHere - releasedByClients;
    if (now - restUntil < 0 && debt < STEP_BYTES) {
      return restUntil - now; // Under heavy writes it cannot rest, or garbage would pile up.
    }
    releasedByClients += debt;
    policy.noteReleased(releasedByClients, now);
    if (census == null && isCensusDue(now, free)) {
      beginCensus(now);
    }
    ValueFile file = fileToClean(now, free);
    if (census == null && file == null) {
      return NEVER;
    }
    long began = System.nanoTime();
    if (file != null) {
      clean(file, debt, now, free);
    }
    if (census != null) {
      census = count(census, now);
      store.commit();
    }
    releasedHere = log.released() - releasedByClients;
    restUntil = now + (1 + REST_PER_STEP) * (System.nanoTime() - began);
    return 0;
  }

  private boolean isCensusDue(long now, long free) {
    boolean mayCount = free < reserve || now - censusPauseUntil >= 0;
    return log.live() > 0
        && (store.drops() > dropsSeen || (store.blindPuts() > blindPutsSeen && mayCount));
  }

  private void beginCensus(long now) {
    if (store.drops() > Math.max(0, dropsSeen)) {
      policy.noteDrop(now);
    }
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
    censusPauseUntil = now + Math.max(LEAST_PAUSE_NANOS, PAUSE_PER_CENSUS * censusNanos);
    if (entries.size() == CENSUS_STEP_ENTRIES) {
      return after(entries.get(entries.size() - 1));
    }
    Long next = log.files().higherKey(from.file());
    return next == null || next > censusLastFile ? null : new Place(next, 0);
  }

  /** The file that is being cleaned, or else the next if one is due. Null if there is no room. */
  private @Nullable ValueFile fileToClean(long now, long free) {
    ValueFile file = cleaning == null ? null : log.files().get(cleaning.file());
    if (file == null && policy.isDue(log.live(), log.garbage(), census == null, free, now)) {
      file =
          Collections.max(
              log.files().values(),
              Comparator.comparingDouble(each -> (double) each.garbage() / each.written()));
    }
    return file != null && policy.hasRoomToClean(file, free) ? file : null;
  }

  /** Goes on until it has freed as much as clients have released since the last step. */
  private void clean(ValueFile first, long debt, long now, long free) {
    long goal = log.live() + log.garbage() - debt;
    long moved = 0;
    for (ValueFile file = first; file != null; file = fileToClean(now, free)) {
      moved += relocate(file);
      store.commit();
      boolean paid = debt < STEP_BYTES || log.live() + log.garbage() <= goal;
      if (paid || moved >= MOST_BYTES_FOR_DEBT) {
        return;
      }
    }
  }

  /** Returns the bytes of the values that it has dealt with, live or dead. */
  private long relocate(ValueFile file) {
    store.endFile(file.number());
    int from = cleaning != null && cleaning.file() == file.number() ? cleaning.offset() : 0;
    List<Entry> entries = log.entries(file.number(), from, CLEANING_STEP_ENTRIES);
    Invariants.check(!entries.isEmpty(), "a file of values goes with its last entry");
    long bytes = 0;
    for (Entry entry : entries) {
      if (bytes < STEP_BYTES) {
        store.relocate(entry);
        bytes += entry.length();
        cleaning = after(entry);
      }
    }
    return bytes;
  }

  private static Place after(Entry entry) {
    return new Place(entry.file(), entry.offset() + 1);
  }
}

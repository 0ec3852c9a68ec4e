package chord.core.table.leader;

import chord.core.Settings;
import chord.core.id.Range;
import chord.core.port.Scheduler;
import chord.core.replication.Key;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Deletes the items and entries whose definitions a recovery has lost, or that it has brought back
 * after their drop. Nothing can name their keyspaces any more, so no request could read them and no
 * drop would free them.
 *
 * <p>A keyspace is in the catalog before it has records. So a record is an orphan if a reading of
 * the catalog that began after the record was listed does not have its keyspace. This work is done
 * only if the catalog or the range has been rescued.
 */
final class OrphanCleaner {
  private static final Range CATALOG = Range.of(TableKeys.CATALOG.point());

  private final LeaderApi leaderApi;
  private final Definitions definitions;
  private final BackgroundScan scan;

  /** The keyspaces in the catalog when this scan last read it. */
  private Set<Long> keyspaces = Set.of();

  /** Keys that are in none of those, and wait for a newer reading. */
  private List<Key> suspects = List.of();

  OrphanCleaner(
      Scheduler scheduler, Settings settings, LeaderApi leaderApi, Definitions definitions) {
    this.leaderApi = leaderApi;
    this.definitions = definitions;
    this.scan = new BackgroundScan(scheduler, settings, leaderApi, this::step);
  }

  /** Checks what this node leads of the range, after any scan that is under way. */
  void checkRange(Range range) {
    if (leaderApi.wasEverRescued(CATALOG) || leaderApi.wasEverRescued(range)) {
      scan.markDue(range);
    }
  }

  private void step() {
    if (!suspects.isEmpty()) {
      readCatalog();
    } else if (!scan.isEmpty()) {
      scan.nextPage(
          keys -> {
            suspects = withoutKeyspace(keys);
            scan.endStep();
          });
    } else if (scan.hasDue()) {
      for (Range range : scan.takeDue()) {
        scan.add(range, TableKeys.ITEMS);
        scan.add(range, TableKeys.ENTRIES);
      }
      keyspaces = Set.of();
      scan.endStep();
    } else {
      scan.sleep();
    }
  }

  private List<Key> withoutKeyspace(List<Key> keys) {
    return keys.stream().filter(key -> !keyspaces.contains(TableKeys.keyspaceOf(key))).toList();
  }

  private void readCatalog() {
    Set<Long> found = new HashSet<>();
    definitions.listFrom(
        "",
        page -> {
          // A malformed definition fails the reading, since any keyspace might be one of its own.
          page.records().stream()
              .flatMap(record -> definitions.decode(record).keyspaces().stream())
              // Its reclaiming may already have passed the records that a recovery brought back.
              .filter(keyspace -> keyspace.state() != Keyspace.State.RECLAIMING)
              .forEach(keyspace -> found.add(keyspace.id()));
          return true;
        },
        () -> {
          keyspaces = found;
          List<Key> page = suspects;
          suspects = List.of();
          scan.forEach(withoutKeyspace(page), (key, done) -> delete(key, page, done));
        },
        scan::failStep);
  }

  /** After a failure, the whole page is tried again. */
  private void delete(Key orphan, List<Key> page, Runnable done) {
    leaderApi.withKey(
        orphan,
        answer -> {
          if (!(answer instanceof TableCommandOutcome.Done) && leaderApi.leads(orphan.point())) {
            suspects = page;
            scan.noteFailure();
          }
          done.run();
        },
        locked -> locked.write(null, version -> locked.end(new TableCommandOutcome.Done())));
  }
}

package chord.core.table.engine;

import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.replication.Key;
import chord.core.replication.Outcome;
import chord.core.table.engine.TableAnswer.Noted;
import chord.core.table.engine.TableErrand.Enumerate;
import chord.core.table.format.Keys;
import chord.core.table.format.Shelf;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Deletes the items and entries whose definitions a recovery has lost, or that it has brought back
 * after their drop. Nothing can name their shelves any more, so no request could read them and no
 * drop would free them.
 *
 * <p>A shelf is in the catalog before it has records. So a record is an orphan if a reading of the
 * catalog that began after the record was listed does not have its shelf. This work is done only if
 * the catalog or the range has been rescued.
 */
final class Orphans {
  private static final Range CATALOG = Range.of(Keys.CATALOG.point());

  private final Context context;
  private final BackgroundSteps steps;
  private final SweepQueue sweep;
  private final RangeMap<Boolean> due = new RangeMap<>();

  /** The shelves in the catalog when this sweep last read it. */
  private Set<Long> shelves = Set.of();

  private List<Key> undecided = List.of();
  private boolean running;

  Orphans(Context context) {
    this.context = context;
    this.steps = new BackgroundSteps(context);
    this.sweep = new SweepQueue(context);
  }

  /** Sweeps what this node leads of the range, after any sweep that is under way. */
  void sweep(Range range) {
    if (context.seam().wasEverRescued(CATALOG) || context.seam().wasEverRescued(range)) {
      due.put(range, true);
      if (!running) {
        running = true;
        context.after(context.settings().probeTimeout(), this::step);
      }
    }
  }

  private void step() {
    Consumer<Boolean> next = steps.followedBy(this::step);
    if (!undecided.isEmpty()) {
      readCatalog("", new HashSet<>(), next);
    } else if (!sweep.isEmpty()) {
      sweep.nextPage(
          (keys, done) -> {
            undecided = withoutShelf(keys);
            done.accept(true);
          },
          next);
    } else if (due.size() > 0) {
      for (RangeMap.Run<Boolean> run : due.runs()) {
        sweep.add(run.range(), Keys.ITEMS);
        sweep.add(run.range(), Keys.ENTRIES);
      }
      due.remove(Range.ALL);
      shelves = Set.of();
      next.accept(true);
    } else {
      running = false;
    }
  }

  private List<Key> withoutShelf(List<Key> keys) {
    return keys.stream().filter(key -> !shelves.contains(Keys.shelfOf(key))).toList();
  }

  private void readCatalog(String from, Set<Long> found, Consumer<Boolean> done) {
    context.send(
        new Enumerate(from),
        outcome -> {
          if (!(outcome instanceof Outcome.Listing listing)) {
            done.accept(false);
            return;
          }
          context.definitionsIn(listing).stream()
              .flatMap(definition -> definition.shelves().stream())
              // Its walk may already have passed the records that a recovery brought back.
              .filter(shelf -> shelf.state() != Shelf.State.RECLAIMING)
              .forEach(shelf -> found.add(shelf.id()));
          if (listing.next() != null) {
            readCatalog(Keys.tableOf(listing.next()), found, done);
            return;
          }
          shelves = found;
          context.each(
              withoutShelf(undecided),
              this::delete,
              all -> {
                undecided = all ? List.of() : undecided;
                done.accept(all);
              });
        });
  }

  private void delete(Key orphan, Consumer<Boolean> done) {
    context
        .seam()
        .withKey(
            orphan,
            answer -> done.accept(answer instanceof Noted || !context.seam().leads(orphan.point())),
            turn -> turn.write(null, version -> turn.end(new Noted())));
  }
}

package chord.core.table.engine;

import static java.util.Objects.requireNonNull;

import chord.core.id.Range;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.replication.Key;
import chord.core.replication.Outcome;
import chord.core.replication.leader.Seam;
import chord.core.table.engine.TableAnswer.Noted;
import chord.core.table.engine.TableAnswer.Outdated;
import chord.core.table.engine.TableAnswer.Verdict;
import chord.core.table.engine.TableErrand.Enumerate;
import chord.core.table.engine.TableErrand.Judge;
import chord.core.table.engine.TableErrand.Retract;
import chord.core.table.format.Keys;
import chord.core.table.format.Shelf;
import java.util.List;
import java.util.function.Consumer;

/**
 * Checks doubted entries against their items, a page at a time, and deletes the stale ones. It
 * sleeps while nothing is in doubt.
 */
final class Cleaner {
  private final Context context;
  private final BackgroundSteps steps;
  private final Seam seam;
  private final Definitions definitions;
  private final Doubts doubts;
  private final Entries entries;

  /** What is left of the doubted ranges that are being swept. */
  private final SweepQueue sweep;

  private boolean awake;

  Cleaner(Context context, Definitions definitions) {
    this.context = context;
    this.steps = new BackgroundSteps(context);
    this.seam = context.seam();
    this.definitions = definitions;
    this.sweep = new SweepQueue(context);
    this.doubts = new Doubts(context, this::wake);
    this.entries = new Entries(seam, definitions, doubts);
  }

  Entries entries() {
    return entries;
  }

  /** Checks every entry that this node leads in the range. */
  void doubtAll(Range range) {
    doubts.raise(range);
  }

  private void wake() {
    if (!awake) {
      awake = true;
      context.after(context.settings().probeTimeout(), this::step);
    }
  }

  private void step() {
    Consumer<Boolean> next = steps.followedBy(this::step);
    List<Key> overdue = doubts.overdue();
    if (!overdue.isEmpty()) {
      context.each(overdue, this::check, next);
    } else if (!sweep.isEmpty() && !doubts.isCrowded()) {
      sweep.nextPage((keys, done) -> context.each(keys, this::check, done), next);
    } else if (sweep.isEmpty() && doubts.hasRanges()) {
      planSweep(doubts.takeRanges(), "", next);
    } else {
      awake = false;
      if (!doubts.isEmpty() || !sweep.isEmpty()) {
        wake();
      }
    }
  }

  /** A ring with no index is spared reading its ranges. */
  private void planSweep(List<Range> ranges, String from, Consumer<Boolean> done) {
    if (ranges.stream().allMatch(range -> seam.firstLed(range) == null)) {
      done.accept(true);
      return;
    }
    context.send(
        new Enumerate(from),
        outcome -> {
          if (!(outcome instanceof Outcome.Listing listing)) {
            ranges.forEach(doubts::raise);
            done.accept(false);
          } else if (context.definitionsIn(listing).stream()
              .anyMatch(d -> !d.indexes().isEmpty())) {
            ranges.forEach(range -> sweep.add(range, Keys.ENTRIES));
            done.accept(true);
          } else if (listing.next() != null) {
            planSweep(ranges, Keys.tableOf(listing.next()), done);
          } else {
            done.accept(true);
          }
        });
  }

  /** An entry that cannot be decided now is doubted anew. */
  private void check(Key entry, Consumer<Boolean> done) {
    Runnable lift = doubts.lifter(entry);
    Consumer<Message> end =
        answer -> {
          boolean decided =
              answer instanceof Noted || answer instanceof Outdated || !seam.leads(entry.point());
          if (decided) {
            lift.run();
          } else {
            doubts.raise(entry, null);
          }
          done.accept(decided);
        };
    Consumer<Message> onRead =
        answer -> {
          if (answer instanceof Outcome.Found found) {
            judge(entry, found, end);
          } else {
            end.accept(answer instanceof Outcome.NotFound ? new Noted() : answer);
          }
        };
    seam.withKey(entry, onRead, turn -> turn.settleEverywhere(r -> turn.end(Outcome.of(r))));
  }

  /** The version is read before the item is, so a write that comes between them saves the entry. */
  private void judge(Key entry, Outcome.Found found, Consumer<Message> end) {
    String table = found.value().bytes().toString();
    long id = Keys.shelfOf(entry);
    Consumer<Outcome> onVerdict =
        outcome -> {
          if (outcome instanceof Verdict verdict && verdict.stale()) {
            context.ports().events().report(Event.STALE_ENTRY, entry.point());
            entries.retract(new Retract(entry, found.version()), end);
          } else {
            end.accept(outcome instanceof Verdict ? new Noted() : outcome);
          }
        };
    definitions.require(
        table,
        entry.point(),
        known -> known.keeps(id),
        end,
        known -> {
          Shelf index = requireNonNull(known.withId(id));
          Key item = Keys.itemOf(requireNonNull(known.items()), index, entry);
          context.send(new Judge(table, item, entry), onVerdict);
        });
  }
}

package chord.core.table.leader;

import static chord.core.table.format.MalformedRecordException.guard;
import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Range;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.format.Definition;
import chord.core.table.format.EntryValue;
import chord.core.table.format.Keyspace;
import chord.core.table.format.MalformedRecordException;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommandOutcome.Checked;
import chord.core.table.leader.TableCommandOutcome.Done;
import chord.core.table.leader.TableCommandOutcome.Outdated;
import java.util.List;
import java.util.function.Consumer;

/**
 * Checks {@link UnverifiedEntries} against their items, a page at a time, and deletes the stale
 * ones. It sleeps while there are none.
 */
final class IndexCleaner {
  private final Events events;
  private final LeaderApi leaderApi;
  private final CommandSender sender;
  private final Definitions definitions;
  private final BackgroundScan scan;
  private final UnverifiedEntries unverified;
  private final ExpiringEntries expiring;
  private final IndexEntries entries;

  IndexCleaner(
      Ports ports,
      Settings settings,
      LeaderApi leaderApi,
      CommandSender sender,
      Definitions definitions) {
    this.events = ports.events();
    this.leaderApi = leaderApi;
    this.sender = sender;
    this.definitions = definitions;
    this.scan = new BackgroundScan(ports.scheduler(), settings, leaderApi, this::step);
    this.unverified = new UnverifiedEntries(ports.scheduler(), settings, leaderApi, scan);
    this.expiring = new ExpiringEntries(ports.scheduler(), settings, leaderApi, unverified);
    this.entries = new IndexEntries(leaderApi, definitions, unverified, expiring);
  }

  IndexEntries entries() {
    return entries;
  }

  /** Checks every entry that this node leads in the range. */
  void checkRange(Range range) {
    scan.markDue(range);
  }

  private void step() {
    List<Key> overdue = unverified.overdue();
    if (!overdue.isEmpty()) {
      scan.forEach(overdue, this::check);
    } else if (!scan.isEmpty() && !unverified.isCrowded()) {
      scan.nextPage(keys -> scan.forEach(keys, this::check));
    } else if (scan.isEmpty() && scan.hasDue()) {
      planScan(scan.takeDue());
    } else {
      scan.sleep();
      if (!unverified.isEmpty() || !scan.isEmpty()) {
        scan.wake();
      }
    }
  }

  /** Reads the catalog first, so that a ring with no index is spared reading its ranges. */
  private void planScan(List<Range> ranges) {
    if (!leadsAny(ranges)) {
      scan.endStep();
      return;
    }
    definitions.listFrom(
        "",
        page -> {
          boolean hasIndex =
              definitions.decodeSound(page).stream().anyMatch(table -> !table.indexes().isEmpty());
          if (hasIndex) {
            ranges.forEach(range -> scan.add(range, TableKeys.ENTRIES));
          }
          return !hasIndex && leadsAny(ranges);
        },
        scan::endStep,
        () -> {
          ranges.forEach(scan::markDue);
          scan.failStep();
        });
  }

  private boolean leadsAny(List<Range> ranges) {
    return ranges.stream().anyMatch(range -> leaderApi.firstLed(range) != null);
  }

  /**
   * An entry that cannot be decided now goes to the back of the unverified ones. One that needs a
   * malformed record is left alone, since it would hold up all the others.
   */
  private void check(Key entry, Runnable done) {
    Runnable unmark = unverified.unmarker(entry);
    Consumer<Message> end =
        answer -> {
          if (answer instanceof Done
              || answer instanceof Outdated
              || MalformedRecordException.isCauseOf(answer)
              || !leaderApi.leads(entry.point())) {
            unmark.run();
          } else {
            unverified.add(entry, null);
            scan.noteFailure();
          }
          done.run();
        };
    Consumer<Message> onRead =
        answer -> {
          if (answer instanceof CommandOutcome.Found found) {
            askItem(entry, found, end);
          } else {
            end.accept(answer instanceof CommandOutcome.NotFound ? new Done() : answer);
          }
        };
    leaderApi.withKey(
        entry, onRead, locked -> locked.settleEverywhere(r -> locked.end(CommandOutcome.of(r))));
  }

  /** The version is read before the item is, so a write that comes between them saves the entry. */
  private void askItem(Key entry, CommandOutcome.Found found, Consumer<Message> end) {
    EntryValue value = EntryValue.of(found.value());
    String table = value.table();
    long id = TableKeys.keyspaceOf(entry);
    Consumer<CommandOutcome> onChecked =
        outcome -> {
          if (!(outcome instanceof Checked checked)) {
            end.accept(outcome);
          } else if (checked.stale()) {
            boolean expired = leaderApi.judge(value.itemExpiresAt()) == Verdict.PASSED;
            events.report(expired ? Event.EXPIRED_ENTRY : Event.STALE_ENTRY, entry.point());
            entries.delete(new TableCommand.DeleteEntry(entry, found.version()), end);
          } else {
            keep(entry, found, new EntryValue(table, checked.itemExpiresAt()), end);
          }
        };
    Consumer<Definition> ask =
        known -> {
          Keyspace index = requireNonNull(known.withId(id));
          Key item = TableKeys.itemOf(requireNonNull(known.items()), index, entry);
          sender.send(new TableCommand.CheckEntry(table, item, entry), onChecked);
        };
    definitions.require(table, entry.point(), known -> known.maintains(id), end, guard(ask, end));
  }

  /** A good entry must hold its item's deadline, and is checked again once that has passed. */
  private void keep(
      Key entry, CommandOutcome.Found found, EntryValue wanted, Consumer<Message> end) {
    if (EntryValue.of(found.value()).equals(wanted)) {
      expiring.note(entry, wanted.itemExpiresAt());
      end.accept(new Done());
    } else {
      entries.correct(entry, found.version(), wanted, end);
    }
  }
}

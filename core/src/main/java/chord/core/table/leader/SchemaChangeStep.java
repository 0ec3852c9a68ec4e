package chord.core.table.leader;

import static chord.core.table.format.MalformedRecordException.guard;
import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.LeaderApi.RangeReservation;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.Item;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Definition;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommandOutcome.Progress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Applies a schema change to one led range, or to as much of it as time allows. The leader has read
 * the changed definition by then, and every later leader reads that or a newer one.
 *
 * <p>To close a keyspace, it only confirms that it still leads. To backfill or reclaim, it installs
 * a new term on every member. No write made under an older definition can land after that, so
 * listing every member finds all the records that there will ever be.
 */
final class SchemaChangeStep {
  private static final CommandOutcome NOT_NOW =
      new CommandOutcome.Unavailable(
          "the range is being moved, or one of its copies does not answer");

  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final CommandSender sender;
  private final Definition definition;
  private final Keyspace keyspace;
  private final Consumer<Message> reply;
  private final long began;

  /** For the entries that the backfill has written on this page. */
  private final List<TableCommand.MarkVerified> written = new ArrayList<>();

  /** The reply as of the last page that was finished. */
  private CommandOutcome result = NOT_NOW;

  private boolean failed;
  private long indexed;
  private long skipped;

  SchemaChangeStep(
      Scheduler scheduler,
      Settings settings,
      LeaderApi leaderApi,
      CommandSender sender,
      Definition definition,
      long keyspace,
      Consumer<Message> reply) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.sender = sender;
    this.definition = definition;
    this.keyspace = requireNonNull(definition.withId(keyspace));
    this.reply = reply;
    this.began = scheduler.nanoTime();
  }

  void start(Key from) {
    Runnable notNow = () -> reply.accept(NOT_NOW);
    if (keyspace.state() == Keyspace.State.CLOSING) {
      leaderApi.confirm(from.point(), this::onConfirmed, notNow);
    } else {
      leaderApi.reserve(from.point(), reservation -> page(reservation, from), notNow);
    }
  }

  private void onConfirmed(Range led) {
    Point last = led.last();
    reply.accept(new Progress(last.equals(Point.MAX) ? null : Key.firstAt(last.next()), 0, 0));
  }

  private void page(RangeReservation reservation, Key from) {
    Keyspace listed = keyspace.isBackfilling() ? requireNonNull(definition.items()) : keyspace;
    Consumer<Runnable> pace = leaderApi.pace();
    reservation.listKeys(
        Pacing.page(settings, from, TableKeys.space(listed), TableKeys.prefix(listed.id())),
        listing -> {
          List<Key> keys = listing.records().stream().map(KeyRecord::key).toList();
          Runnable then = () -> afterPage(reservation, listing.next(), pace);
          if (keys.isEmpty()) {
            then.run();
          } else if (keyspace.isBackfilling()) {
            written.clear();
            Pacing.each(settings, keys, this::backfill, () -> verify(reservation, then));
          } else {
            reservation.erase(keys, then, () -> end(reservation));
          }
        },
        () -> end(reservation));
  }

  private void afterPage(
      RangeReservation reservation, @Nullable Key next, Consumer<Runnable> pace) {
    result = failed ? result : new Progress(next, indexed, skipped);
    boolean late = scheduler.nanoTime() - began >= settings.probeTimeout().toNanos() / 2;
    if (!failed && next != null && reservation.range().contains(next.point()) && !late) {
      pace.accept(() -> page(reservation, next));
    } else {
      end(reservation);
    }
  }

  private void end(RangeReservation reservation) {
    reservation.end();
    reply.accept(result);
  }

  /**
   * The entries are verified only if this node still led once they were written. Another leader may
   * have changed an item, and found no old entry to mark.
   */
  private void verify(RangeReservation reservation, Runnable then) {
    reservation.confirm(() -> sender.sendAll(List.copyOf(written), then), () -> end(reservation));
  }

  private void backfill(Key item, Runnable done) {
    leaderApi.withKey(
        item,
        answer -> {
          failed |= !(answer instanceof TableCommandOutcome.Done);
          done.run();
        },
        locked -> locked.settleEverywhere(guard(record -> putEntry(locked, record), locked::end)));
  }

  private void putEntry(LockedKey locked, @Nullable KeyRecord record) {
    Item item = ItemFormat.item(record);
    Key entry = record == null ? null : TableKeys.entry(keyspace, record.key(), item);
    if (entry == null) {
      skipped += item != null && Refusals.ofIndexKey(keyspace, item, null) != null ? 1 : 0;
      locked.end(new TableCommandOutcome.Done());
      return;
    }
    long expiresAt = requireNonNull(requireNonNull(record).value()).expiresAt();
    locked.<CommandOutcome>suspend(
        back -> sender.send(new TableCommand.PutEntry(definition.name(), entry, expiresAt), back),
        outcome -> {
          if (outcome instanceof CommandOutcome.Written put) {
            indexed++;
            written.add(new TableCommand.MarkVerified(entry, put.version()));
            locked.end(new TableCommandOutcome.Done());
          } else {
            locked.refuse();
          }
        });
  }
}

package chord.core.table.leader;

import static chord.core.table.format.MalformedRecordException.guard;
import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.LeaderApi.RangeReservation;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.Item;
import chord.core.table.eval.Refusals;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommandOutcome.Progress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes an index's entries for the items that a {@link SchemaChangeStep} lists. */
final class Backfill implements SchemaChangeStep.Work {
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final CommandSender sender;
  private final String table;
  private final Keyspace index;

  /** For the entries that have been written on this page. */
  private final List<TableCommand.MarkVerified> written = new ArrayList<>();

  private boolean incomplete;
  private long indexed;
  private long skipped;

  Backfill(
      Settings settings, LeaderApi leaderApi, CommandSender sender, String table, Keyspace index) {
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.sender = sender;
    this.table = table;
    this.index = index;
  }

  /**
   * The entries are verified only if this node still led once they were written. Another leader may
   * have changed an item, and found no old entry to mark.
   */
  @Override
  public void page(RangeReservation reservation, List<Key> items, Runnable then, Runnable failed) {
    written.clear();
    Runnable verify = () -> sender.sendAll(List.copyOf(written), incomplete ? failed : then);
    Pacing.each(settings, items, this::enter, () -> reservation.confirm(verify, failed));
  }

  @Override
  public Progress progress(@Nullable Key next) {
    return new Progress(next, indexed, skipped);
  }

  private void enter(Key item, Runnable done) {
    leaderApi.withKey(
        item,
        answer -> {
          incomplete |= !(answer instanceof TableCommandOutcome.Done);
          done.run();
        },
        locked -> locked.settleEverywhere(guard(record -> putEntry(locked, record), locked::end)));
  }

  private void putEntry(LockedKey locked, @Nullable KeyRecord record) {
    Item item = ItemFormat.item(record);
    Key entry = record == null ? null : TableKeys.entry(index, record.key(), item);
    if (entry == null) {
      skipped += item != null && Refusals.ofIndexKey(index, item, null) != null ? 1 : 0;
      locked.end(new TableCommandOutcome.Done());
      return;
    }
    long expiresAt = requireNonNull(requireNonNull(record).value()).expiresAt();
    locked.<CommandOutcome>suspend(
        back -> sender.send(new TableCommand.PutEntry(table, entry, expiresAt), back),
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

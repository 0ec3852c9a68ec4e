package chord.core.table.leader;

import static chord.core.table.format.MalformedRecordException.guard;
import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.LeaderApi.RangeReservation;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.Item;
import chord.core.table.format.Definition;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommandOutcome.Done;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives each item that a {@link SchemaChangeStep} lists the deadline that the table's ttl attribute
 * now calls for. The item keeps its version.
 *
 * <p>Its entries are only marked unverified, and their {@link IndexCleaner}s then fetch the new
 * deadline. So this needs no room, and a full store cannot keep expiry from being turned off.
 */
final class TtlUpdate implements SchemaChangeStep.Work {
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final CommandSender sender;
  private final Definitions definitions;
  private final String table;
  private final Keyspace items;
  private boolean incomplete;

  TtlUpdate(
      Settings settings,
      LeaderApi leaderApi,
      CommandSender sender,
      Definitions definitions,
      String table,
      Keyspace items) {
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.sender = sender;
    this.definitions = definitions;
    this.table = table;
    this.items = items;
  }

  @Override
  public void page(RangeReservation reservation, List<Key> keys, Runnable then, Runnable failed) {
    Pacing.each(settings, keys, this::update, () -> (incomplete ? failed : then).run());
  }

  private void update(Key item, Runnable done) {
    leaderApi.withKey(
        item,
        answer -> {
          incomplete |= !(answer instanceof Done);
          done.run();
        },
        locked -> locked.settleEverywhere(guard(record -> judge(locked, record), locked::end)));
  }

  private void judge(LockedKey locked, @Nullable KeyRecord record) {
    Item item = ItemFormat.item(record);
    JudgedDeadline deadline = JudgedDeadline.of(item, items.ttl().attribute(), leaderApi);
    if (deadline.verdict() == Verdict.UNKNOWN) {
      locked.refuseWithoutTime();
    } else if (record == null
        || record.value() == null
        || record.value().expiresAt() == deadline.expiresAt()) {
      locked.end(new Done());
    } else {
      markEntries(locked, record, item, deadline.expiresAt());
    }
  }

  private void markEntries(
      LockedKey locked, KeyRecord record, @Nullable Item item, long expiresAt) {
    Definition definition = ifCurrent(record.key());
    if (definition == null) {
      locked.refuse();
      return;
    }
    List<Key> entries =
        definition.indexes().stream()
            .map(index -> TableKeys.entry(index, record.key(), item))
            .filter(Objects::nonNull)
            .toList();
    locked.<Boolean>suspend(
        back -> Pacing.each(settings, entries, this::mark, () -> back.accept(incomplete)),
        failed -> {
          if (failed || ifCurrent(record.key()) == null) {
            locked.refuse();
          } else {
            locked.restamp(withDeadline(record, expiresAt), () -> locked.end(new Done()));
          }
        });
  }

  private void mark(Key entry, Runnable done) {
    sender.send(
        new TableCommand.MarkUnverified(entry),
        outcome -> {
          incomplete |=
              !(outcome instanceof CommandOutcome.Found
                  || outcome instanceof CommandOutcome.NotFound);
          done.run();
        });
  }

  /** Null once a later change has begun, whose work a late write from this one would undo. */
  private @Nullable Definition ifCurrent(Key item) {
    Definition present = definitions.forLeader(table, item.point());
    return present != null && present.serves(items.id()) && present.ttl().equals(items.ttl())
        ? present
        : null;
  }

  private static KeyRecord withDeadline(KeyRecord record, long expiresAt) {
    Value old = requireNonNull(record.value());
    Value value = new Value(old.bytes(), old.flags(), old.origin(), expiresAt);
    return new KeyRecord(record.key(), record.stamp(), record.version(), value);
  }
}

package chord.core.table.leader;

import static chord.core.table.format.MalformedRecordException.guard;
import static java.util.Objects.requireNonNull;

import chord.core.port.Message;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.format.Definition;
import chord.core.table.format.EntryValue;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Serves the commands about index entries. An entry holds an {@link EntryValue}. */
final class IndexEntries {
  private final LeaderApi leaderApi;
  private final Definitions definitions;
  private final UnverifiedEntries unverified;
  private final ExpiringEntries expiring;

  IndexEntries(
      LeaderApi leaderApi,
      Definitions definitions,
      UnverifiedEntries unverified,
      ExpiringEntries expiring) {
    this.leaderApi = leaderApi;
    this.definitions = definitions;
    this.unverified = unverified;
    this.expiring = expiring;
  }

  void put(TableCommand.PutEntry put, Consumer<Message> reply) {
    Key key = put.key();
    withMaintained(
        put.table(),
        key,
        reply,
        locked ->
            locked.write(
                new EntryValue(put.table(), put.itemExpiresAt()).toValue(),
                version -> {
                  unverified.add(key, version);
                  expiring.note(key, put.itemExpiresAt());
                  locked.end(new CommandOutcome.Written(version));
                }));
  }

  /**
   * Gives an entry its item's true deadline, if it still has this version. A write that failed has
   * left the deadline that the item would have got. Gives {@code Done}.
   */
  void correct(Key key, Stamp version, EntryValue value, Consumer<Message> reply) {
    withMaintained(
        value.table(),
        key,
        reply,
        locked -> locked.settle(record -> rewrite(locked, record, version, value)));
  }

  private void rewrite(
      LockedKey locked, @Nullable KeyRecord present, Stamp version, EntryValue value) {
    if (present != null && !present.isTombstone() && present.version().equals(version)) {
      locked.writeEvenIfFull(
          value.toValue(),
          written -> {
            expiring.note(present.key(), value.itemExpiresAt());
            locked.end(new TableCommandOutcome.Done());
          });
    } else {
      locked.end(new TableCommandOutcome.Done());
    }
  }

  /** Locks an entry in order to write it, unless its index is gone. */
  private void withMaintained(
      String table, Key key, Consumer<Message> reply, Consumer<LockedKey> work) {
    Predicate<Definition> hasIndex = known -> known.maintains(TableKeys.keyspaceOf(key));
    Consumer<LockedKey> ifStillMaintained =
        locked -> {
          // The index may have been reclaimed here while this waited for its turn.
          Definition present = definitions.forLeader(table, key.point());
          if (present == null || !hasIndex.test(present)) {
            locked.refuse();
          } else {
            work.accept(locked);
          }
        };
    definitions.require(
        table,
        key.point(),
        hasIndex,
        reply,
        known -> leaderApi.withKey(key, reply, ifStillMaintained));
  }

  void markVerified(TableCommand.MarkVerified mark, Consumer<Message> reply) {
    unverified.verify(mark.key(), mark.version());
    mark.others().forEach(entry -> unverified.verify(entry.key(), entry.version()));
    reply.accept(new TableCommandOutcome.Done());
  }

  void markUnverified(TableCommand.MarkUnverified mark, Consumer<Message> reply) {
    withRecord(
        mark.key(),
        reply,
        (locked, present) -> {
          if (present instanceof CommandOutcome.Found) {
            unverified.add(mark.key(), null);
          }
          locked.end(present);
        });
  }

  void delete(TableCommand.DeleteEntry delete, Consumer<Message> reply) {
    withRecord(
        delete.key(),
        reply,
        (locked, present) -> {
          if (present instanceof CommandOutcome.Found found
              && found.version().equals(delete.version())) {
            locked.write(
                null,
                version -> {
                  unverified.remove(delete.key());
                  locked.end(new TableCommandOutcome.Done());
                });
          } else {
            locked.end(new TableCommandOutcome.Done());
          }
        });
  }

  private void withRecord(
      Key key, Consumer<Message> reply, BiConsumer<LockedKey, CommandOutcome> work) {
    leaderApi.withKey(
        key,
        reply,
        locked -> locked.settle(record -> work.accept(locked, CommandOutcome.of(record))));
  }

  /** Runs at the item's leader, behind any write of the item that is under way. */
  void check(TableCommand.CheckEntry check, Consumer<Message> reply) {
    long id = TableKeys.keyspaceOf(check.entry());
    Key item = check.key();
    Consumer<Definition> lock =
        known -> {
          Keyspace index = requireNonNull(known.withId(id));
          leaderApi.withKey(item, reply, locked -> check(locked, check, index));
        };
    definitions.require(check.table(), item.point(), known -> known.maintains(id), reply, lock);
  }

  /**
   * A quorum can find an entry stale. Only all members can find it good, since a half-written
   * record on any of them could still surface and make it stale.
   */
  private static void check(LockedKey locked, TableCommand.CheckEntry check, Keyspace index) {
    boolean everywhere = locked.allMembersAnswer();
    Consumer<@Nullable KeyRecord> decide =
        record -> {
          if (!check.entry().equals(TableKeys.entry(index, check.key(), ItemFormat.item(record)))) {
            locked.restamp(
                record, () -> locked.end(new TableCommandOutcome.Checked(true, Value.FOREVER)));
          } else if (everywhere) {
            long expiresAt = requireNonNull(requireNonNull(record).value()).expiresAt();
            locked.end(new TableCommandOutcome.Checked(false, expiresAt));
          } else {
            locked.end(new CommandOutcome.Unavailable("a copy is silent"));
          }
        };
    if (everywhere) {
      locked.settleEverywhere(guard(decide, locked::end));
    } else {
      locked.settle(guard(decide, locked::end));
    }
  }
}

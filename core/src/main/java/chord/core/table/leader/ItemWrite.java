package chord.core.table.leader;

import static chord.core.table.format.MalformedRecordException.guard;
import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Bytes;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.Attempt;
import chord.core.replication.Claim;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemUpdate;
import chord.core.table.Returning;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.eval.Changes;
import chord.core.table.eval.Conditions;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Definition;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A put, delete or update at the item's leader, which holds the item's key throughout. It reads the
 * item, writes its new index entries and marks its old ones unverified, and only then writes the
 * item. So an item is never ahead of its indexes.
 *
 * <p>After the answer it marks the new entries verified and deletes the old. If any of that is
 * lost, the entries stay unverified, and their leaders' {@link IndexCleaner}s check them.
 *
 * <p>For a transaction it writes an intent in the item's place, and the last part waits for the
 * commit.
 */
final class ItemWrite {
  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final CommandSender sender;
  private final Definitions definitions;
  private final TableCommand.WriteItem write;
  private final long arrived;
  private final List<TableCommand.EntryVersion> newEntries = new ArrayList<>();
  private final List<TableCommand.DeleteEntry> oldEntries = new ArrayList<>();
  private List<Keyspace> indexes = List.of();
  private @Nullable String ttlAttribute;

  /** The deadline of the item to be written, and whether it has passed, which makes it a delete. */
  private long expiresAt = Value.FOREVER;

  private boolean expired;

  /** The attempt that it is prepared for, if any, and the most bytes that it may then fetch. */
  private @Nullable Attempt attempt;

  private int limit = ReadBudget.NO_LIMIT;

  /** Null if the item was not read. */
  private @Nullable WriteAnswer answer;

  /** Why an entry could not be written or marked. */
  private @Nullable CommandOutcome failure;

  ItemWrite(
      Scheduler scheduler,
      Settings settings,
      LeaderApi leaderApi,
      CommandSender sender,
      Definitions definitions,
      TableCommand.WriteItem write) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.sender = sender;
    this.definitions = definitions;
    this.write = write;
    this.arrived = scheduler.nanoTime();
  }

  void start(Consumer<Message> reply) {
    ifServed(reply, () -> leaderApi.withKey(write.key(), reply, this::onLocked));
  }

  void prepare(Claim claim, int mostBytes, Consumer<Message> reply) {
    attempt = claim.attempt();
    limit = mostBytes;
    ifServed(reply, () -> leaderApi.withKey(write.key(), claim, reply, this::onLocked));
  }

  private void ifServed(Consumer<Message> reply, Runnable then) {
    definitions.require(
        write.table(), write.key().point(), this::isServed, reply, known -> then.run());
  }

  private boolean isServed(Definition definition) {
    return definition.serves(TableKeys.keyspaceOf(write.key()));
  }

  /** What is known at this moment; null if the write may not go on. */
  private @Nullable Definition presentDefinition() {
    Definition definition = definitions.forLeader(write.table(), write.key().point());
    return definition != null && isServed(definition) ? definition : null;
  }

  private void onLocked(LockedKey locked) {
    Definition present = presentDefinition();
    // After so long in the key's queue, the client has probably given up.
    if (present == null || scheduler.nanoTime() - arrived >= settings.roundTimeout().toNanos()) {
      locked.refuse();
      return;
    }
    indexes = present.indexes();
    ttlAttribute = present.ttl().attribute();
    boolean unconditional =
        attempt == null
            && write.update() == null
            && write.returning().equals(Returning.NOTHING)
            && write.expectation().equals(Expectation.NONE);
    Consumer<@Nullable KeyRecord> apply = guard(record -> apply(locked, record), locked::end);
    // With a member silent, reading first makes a failure "unavailable", not "unknown".
    if (!unconditional
        || !locked.allMembersAnswer()
        || (write.item() == null && !indexes.isEmpty())) {
      locked.settle(apply);
    } else if (!indexes.isEmpty()) {
      locked.recallBeforePut(apply);
    } else if (ttlAttribute == null) {
      store(locked, write.item());
    } else {
      apply.accept(null); // Only the item's deadline is needed, not what it replaces.
    }
  }

  private void apply(LockedKey locked, @Nullable KeyRecord record) {
    Item old = ItemFormat.item(record);
    Item item = write.item() == null ? null : ItemFormat.item(write.item());
    Stamp version = old == null ? null : requireNonNull(record).version();
    ItemUpdate update = write.update();
    if (!Conditions.isMet(write.expectation(), old, version)) {
      locked.end(mismatch(record));
    } else if (item == null || update == null) {
      replace(locked, old, item);
    } else if (old == null && !update.createsItem()) {
      replace(locked, null, null);
    } else {
      Changes.Result result = Changes.apply(update, old == null ? item : old);
      if (result instanceof Changes.Applied applied) {
        replace(locked, old, applied.item());
      } else {
        locked.end(new TableCommandOutcome.Rejected(((Changes.Failed) result).refusal()));
      }
    }
  }

  private Message mismatch(@Nullable KeyRecord record) {
    boolean whole = write.returning().itemOnMismatch();
    int bytes = record == null || record.value() == null ? 0 : record.value().bytes().size();
    return whole && bytes > limit
        ? new ReplicaMessage.TooLarge(bytes)
        : new CommandOutcome.Mismatch(
            CurrentValue.of(record, whole ? limit : settings.smallRead()));
  }

  private void replace(LockedKey locked, @Nullable Item old, @Nullable Item item) {
    for (Keyspace index : indexes) {
      boolean mustFit = !write.skipUnfitIndexes() && index.state() != Keyspace.State.CLOSING;
      Refused refusal = item != null && mustFit ? Refusals.ofIndexKey(index, item, old) : null;
      if (refusal != null) {
        locked.end(new TableCommandOutcome.Rejected(refusal));
        return;
      }
    }
    JudgedDeadline deadline = JudgedDeadline.of(item, ttlAttribute, leaderApi);
    if (deadline.verdict() == Verdict.UNKNOWN) {
      locked.refuseWithoutTime();
      return;
    }
    expiresAt = deadline.expiresAt();
    expired = deadline.verdict() == Verdict.PASSED;
    Bytes stored =
        item == null ? null : write.update() == null ? write.item() : ItemFormat.encode(item);
    answer = new WriteAnswer(write, old, item, stored);
    if (answer.bytes() > limit) {
      locked.end(new ReplicaMessage.TooLarge(answer.bytes()));
      return;
    }
    List<TableCommand> commands = entryCommands(old, expired ? null : item);
    int floor = leaderApi.rescueFloor();
    locked.<Integer>suspend(
        back -> Pacing.each(settings, commands, this::send, () -> back.accept(floor)),
        floorBefore -> afterIndexing(locked, floorBefore, stored));
  }

  /** An unchanged entry is written too. Its new version stops any cleaning that has begun. */
  private List<TableCommand> entryCommands(@Nullable Item old, @Nullable Item item) {
    List<TableCommand> commands = new ArrayList<>();
    for (Keyspace index : indexes) {
      Key before = TableKeys.entry(index, write.key(), old);
      Key after = TableKeys.entry(index, write.key(), item);
      if (after != null) {
        commands.add(new TableCommand.PutEntry(write.table(), after, expiresAt));
      }
      if (before != null && !before.equals(after)) {
        commands.add(new TableCommand.MarkUnverified(before));
      }
    }
    return commands;
  }

  /** Meanwhile a schema change may have passed, or a recovery may have lost entries. */
  private void afterIndexing(LockedKey locked, int floorBefore, @Nullable Bytes stored) {
    Definition present = floorBefore == leaderApi.rescueFloor() ? presentDefinition() : null;
    if (failure instanceof CommandOutcome.Unavailable cause) {
      locked.end(new CommandOutcome.Unavailable("an index cannot be written: " + cause.reason()));
    } else if (failure instanceof CommandOutcome.Overloaded
        || failure instanceof CommandOutcome.Full) {
      locked.end(failure);
    } else if (failure == null
        && present != null
        && Objects.equals(present.ttl().attribute(), ttlAttribute)
        && present.indexes().stream().allMatch(this::wasMaintained)) {
      store(locked, stored);
    } else {
      locked.refuse();
    }
  }

  private boolean wasMaintained(Keyspace index) {
    return indexes.stream().anyMatch(kept -> kept.id() == index.id());
  }

  private void send(TableCommand command, Runnable done) {
    sender.send(
        command,
        outcome -> {
          if (outcome instanceof CommandOutcome.Written put) {
            newEntries.add(new TableCommand.EntryVersion(command.key(), put.version()));
          } else if (outcome instanceof CommandOutcome.Found marked) {
            oldEntries.add(new TableCommand.DeleteEntry(command.key(), marked.version()));
          } else if (outcome instanceof TableCommandOutcome.Outdated) {
            definitions.refresh(write.table());
          } else if (!(outcome instanceof CommandOutcome.NotFound)) {
            failure = outcome;
          }
          done.run();
        });
  }

  private void store(LockedKey locked, @Nullable Bytes stored) {
    Value value = stored == null || expired ? null : new Value(stored, 0, Value.NATIVE, expiresAt);
    Consumer<Stamp> reply =
        version ->
            locked.end(answer == null ? new CommandOutcome.Written(version) : answer.at(version));
    Runnable tidyEntries = sender.tidying(newEntries, oldEntries);
    if (attempt == null) {
      locked.write(value, reply.andThen(version -> tidyEntries.run()));
    } else {
      locked.prepare(attempt, value, tidyEntries, reply);
    }
  }
}

package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.Command.Modify;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome.Full;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.TooLarge;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The gets, updates and edits of one key that have waited in its queue together. They take at most
 * one quorum read, are applied in order, and take at most one quorum write. Nothing is answered
 * before that write has its quorum.
 */
final class KeyBatch implements KeyQueues.Operation {
  private static final class Entry {
    final Command command;
    final int limit;
    final Consumer<Message> reply;
    @Nullable Message answer;

    /** Whether it changed the record, and so is in doubt if the batch's write is. */
    boolean wrote;

    Entry(Command command, int limit, Consumer<Message> reply) {
      this.command = command;
      this.limit = limit;
      this.reply = reply;
    }

    boolean isGet() {
      return command instanceof Command.Get;
    }

    boolean needsRoom() {
      if (command instanceof Modify modify) {
        return !(modify.edit() instanceof Edit.Replace replace && replace.value() == null);
      }
      return command instanceof Update update
          && update.value() != null
          && update.key().space() != Key.CONTROL;
    }
  }

  private final Key key;
  private final QuorumRead reads;
  private final QuorumWrite writes;
  private final ReadCache cache;
  private final MemberHealth health;
  private final Expiry expiry;
  private final Settings settings;
  private final Registers registers;
  private final List<Entry> entries = new ArrayList<>();
  private OptionalLong waitingSince = OptionalLong.empty();
  private int largestLimit;
  private boolean needsRead;
  private boolean needsRoom;

  KeyBatch(
      Key key,
      QuorumRead reads,
      QuorumWrite writes,
      ReadCache cache,
      MemberHealth health,
      Expiry expiry,
      Settings settings,
      Registers registers) {
    this.key = key;
    this.reads = reads;
    this.writes = writes;
    this.cache = cache;
    this.health = health;
    this.expiry = expiry;
    this.settings = settings;
    this.registers = registers;
  }

  void add(Command command, int limit, Consumer<Message> reply) {
    Entry entry = new Entry(command, limit, reply);
    entries.add(entry);
    needsRead |= !(command instanceof Update put && put.condition() instanceof Condition.Always);
    needsRoom |= entry.needsRoom();
    largestLimit = Math.max(largestLimit, limit);
  }

  boolean hasRoom() {
    return entries.size() < settings.batchLimit();
  }

  @Override
  public void run(@Nullable LedRange led, Runnable unlock) {
    if (led == null) {
      refuse(registers.notLeader(key), unlock);
    } else if (registers.intents().on(key) != null && entries.stream().noneMatch(Entry::isGet)) {
      awaitIntent(unlock);
    } else if (needsRoom && writes.mayLackRoom(led)) {
      writes.findFull(led, full -> read(led, full, unlock));
    } else {
      read(led, List.of(), unlock);
    }
  }

  private void read(LedRange led, List<Peer> full, Runnable unlock) {
    // Where a quorum looks unlikely, reading first makes the failure "unavailable", not "unknown".
    if (!needsRead && health.hasQuorum(led.group()) && !registers.intents().mayHold(key)) {
      apply(led, null, full, unlock);
      return;
    }
    SizedRead sized = reads.size(largestLimit);
    Runnable end =
        () -> {
          sized.end();
          unlock.run();
        };
    reads.settle(
        led,
        key,
        List.of(),
        sized,
        result -> {
          if (result instanceof QuorumRead.Settled settled) {
            cache.put(led, key, settled.record());
            if (settled.record() != null && settled.record().intent() != null) {
              onIntent(settled.record(), end);
            } else {
              apply(led, settled.record(), full, end);
            }
          } else if (result instanceof QuorumRead.Oversized oversized) {
            refuse(oversized.refusal(), end);
          } else {
            refuse(health.refusal(led.group()), end);
          }
        });
  }

  /** The gets read through the intent, and the writes wait until it is gone. */
  private void onIntent(KeyRecord record, Runnable end) {
    for (Entry entry : entries) {
      if (entry.isGet()) {
        registers.getThroughIntent(record, entry.limit, entry.reply);
      }
    }
    entries.removeIf(Entry::isGet);
    awaitIntent(end);
  }

  private void awaitIntent(Runnable unlock) {
    if (!entries.isEmpty()) {
      waitingSince = waitingSince.isPresent() ? waitingSince : OptionalLong.of(registers.now());
      registers
          .intents()
          .await(
              key,
              new KnownIntents.Waiter(
                  this, waitingSince.getAsLong(), false, why -> refuse(why, () -> {})));
    }
    unlock.run();
  }

  private void apply(LedRange led, @Nullable KeyRecord settled, List<Peer> full, Runnable end) {
    Draft draft = new Draft(key, settled, led.wonBallot(), expiry, settings.smallRead());
    for (Entry entry : entries) {
      int changes = draft.changes();
      if (!full.isEmpty() && entry.needsRoom()) {
        entry.answer = new Full(full);
      } else if (draft.valueBytes() > entry.limit) {
        entry.answer = new TooLarge(draft.valueBytes());
      } else {
        entry.answer = draft.apply(entry.command);
      }
      entry.wrote = draft.changes() > changes;
    }
    KeyRecord changed = draft.changed();
    if (draft.isUndecided()) {
      refuse(health.refusal(led.group()), end);
    } else if (changed == null) {
      answer(end);
    } else {
      write(led, changed, end);
    }
  }

  private void write(LedRange led, KeyRecord record, Runnable end) {
    ReadCache.Entry cached = cache.peek(led, key);
    writes.write(
        led,
        record,
        tracker -> {
          if (!tracker.isReached()) {
            Message failure = writes.failure(led, tracker);
            Message retry = health.notLeader(led.group());
            entries.forEach(entry -> entry.answer = entry.wrote ? failure : retry);
          } else if (cached != null) {
            cache.renew(cached, record);
          }
          answer(end);
        });
  }

  private void refuse(Message refusal, Runnable end) {
    entries.forEach(entry -> entry.answer = refusal);
    answer(end);
  }

  private void answer(Runnable end) {
    entries.forEach(entry -> entry.reply.accept(requireNonNull(entry.answer)));
    end.run();
  }
}

package chord.core.shared;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.ReadBudget;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.ring.Ring;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads and changes shared records. Call it only on the node's loop.
 *
 * <p>The leader of a record's key also reads it after each takeover and each write. So a change
 * spreads even if the node that made it has crashed.
 */
public final class SharedRecords {
  /** Carries a command to its key's leader. It answers once, and never inline. */
  public interface Sender {
    void send(Command command, Duration timeout, Consumer<CommandOutcome> done);
  }

  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final LocalCopies copies;
  private final Sender sender;

  /** The records that this node is reading as their leader, and whether it must then read again. */
  private final Map<SharedRecord, Boolean> rereading = new EnumMap<>(SharedRecord.class);

  public SharedRecords(
      Scheduler scheduler,
      Settings settings,
      Ring ring,
      LeaderApi leaderApi,
      Gossip gossip,
      Sender sender) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.copies = gossip.copies();
    this.sender = sender;
    gossip.start(ring);
    for (SharedRecord record : SharedRecord.values()) {
      leaderApi.watch(record.key(), () -> onKeyChange(record));
    }
  }

  /** This node's copy, which may be a few seconds old. Empty until the record is first written. */
  public Bytes read(SharedRecord record) {
    return copies.content(record);
  }

  /** Calls the listener with this node's copy now, and again, inline, whenever that changes. */
  public void follow(SharedRecord record, Consumer<Bytes> listener) {
    copies.follow(record, listener);
  }

  /**
   * Replaces the record's latest content in one step.
   *
   * @param edit gives the new content, or the same to leave it. It runs again after each race that
   *     it loses, and its last run is the one that counts.
   */
  public void edit(
      SharedRecord record, UnaryOperator<Bytes> edit, Duration timeout, Consumer<EditResult> done) {
    new Edit(record, edit, scheduler.nanoTime() + timeout.toNanos(), done).read();
  }

  private void onKeyChange(SharedRecord record) {
    if (rereading.put(record, true) == null) {
      scheduler.execute(() -> readAsLeader(record));
    }
  }

  private void readAsLeader(SharedRecord record) {
    if (!rereading.getOrDefault(record, false) || !leaderApi.leads(record.key().point())) {
      rereading.remove(record);
      return;
    }
    rereading.put(record, false);
    // Not through the sender, whose room is for clients' requests.
    leaderApi.get(
        record.key(),
        ReadBudget.NO_LIMIT,
        answer -> {
          if (learn(record, answer) == null) {
            boolean changedMeanwhile = requireNonNull(rereading.remove(record));
            Duration pause = changedMeanwhile ? Duration.ZERO : settings.probeTimeout();
            scheduler.after(pause, () -> onKeyChange(record));
          } else {
            scheduler.execute(() -> readAsLeader(record));
          }
        });
  }

  /** Takes what a read found. Gives the condition that the key is still so; null if it failed. */
  private @Nullable Condition learn(SharedRecord record, Message read) {
    if (read instanceof CommandOutcome.Found found) {
      SharedCopy copy = SharedCopy.read(record, found.value().bytes().unwrap());
      if (copy != null) {
        copies.learn(copy.atLeast(found.version()));
      }
      return new Condition.IfVersion(found.version());
    }
    return read instanceof CommandOutcome.NotFound ? new Condition.IfAbsent() : null;
  }

  private static String reason(CommandOutcome failure) {
    if (failure instanceof CommandOutcome.Unavailable unavailable) {
      return unavailable.reason();
    }
    return failure instanceof CommandOutcome.Unknown unknown
        ? unknown.reason()
        : "the ring is overloaded";
  }

  /** One edit: a read and a compare-and-set, until that wins or the time is up. */
  private final class Edit {
    private final SharedRecord record;
    private final UnaryOperator<Bytes> edit;
    private final long deadline;
    private final Consumer<EditResult> done;

    Edit(SharedRecord record, UnaryOperator<Bytes> edit, long deadline, Consumer<EditResult> done) {
      this.record = record;
      this.edit = edit;
      this.deadline = deadline;
      this.done = done;
    }

    void read() {
      sender.send(new Command.Get(record.key()), timeLeft(), this::onRead);
    }

    /**
     * Starts from the local copy, which is newer than the key's if a recovery or a restore has lost
     * writes. After a restore the key's next versions may be lower too, so the write names its own.
     */
    private void onRead(CommandOutcome outcome) {
      Condition unchanged = learn(record, outcome);
      if (unchanged == null) {
        done.accept(new EditResult.Refused(reason(outcome)));
        return;
      }
      Bytes present = copies.content(record);
      Bytes next = edit.apply(present);
      if (next.equals(present)) {
        done.accept(new EditResult.Unchanged());
      } else if (next.size() > SharedRecord.MAX_BYTES) {
        done.accept(new EditResult.Refused("the record would take more than 1 MiB"));
      } else {
        SharedCopy copy = copies.next(record, next);
        Value value = Value.of(Bytes.wrap(copy.toBytes()));
        Command write = new Command.Update(record.key(), value, unchanged);
        sender.send(write, timeLeft(), result -> onWritten(copy, result));
      }
    }

    private void onWritten(SharedCopy copy, CommandOutcome outcome) {
      if (outcome instanceof CommandOutcome.Written written) {
        copies.learn(copy.atLeast(written.version()));
        done.accept(new EditResult.Changed());
      } else if (outcome instanceof CommandOutcome.Unknown unknown) {
        done.accept(new EditResult.Unknown(unknown.reason()));
      } else if (!(outcome instanceof CommandOutcome.Mismatch)) {
        done.accept(new EditResult.Refused(reason(outcome)));
      } else if (timeLeft().isZero()) {
        done.accept(new EditResult.Refused("other changes kept coming first"));
      } else {
        read();
      }
    }

    private Duration timeLeft() {
      return Duration.ofNanos(Math.max(0, deadline - scheduler.nanoTime()));
    }
  }
}

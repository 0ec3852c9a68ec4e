package chord.core.replication.leader.register;

import chord.core.clock.RingClock.Verdict;
import chord.core.replication.Command;
import chord.core.replication.Command.Modify;
import chord.core.replication.Command.Update;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.replication.leader.quorum.WonBallot;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A key's record while a {@link KeyBatch} applies its commands to it, before anything is written.
 */
final class Draft {
  private final Key key;
  private final WonBallot wonBallot;
  private final Expiry expiry;
  private final int smallRead;
  private @Nullable KeyRecord record;
  private int changes;
  private boolean undecided;

  Draft(Key key, @Nullable KeyRecord settled, WonBallot wonBallot, Expiry expiry, int smallRead) {
    this.key = key;
    this.record = settled;
    this.wonBallot = wonBallot;
    this.expiry = expiry;
    this.smallRead = smallRead;
  }

  /** How many commands have changed it. */
  int changes() {
    return changes;
  }

  int valueBytes() {
    return record == null ? 0 : record.valueBytes();
  }

  /** Whether it needed the ring's time, which was not known. It must then be thrown away. */
  boolean isUndecided() {
    return undecided;
  }

  /** The record to write; null if nothing has changed. */
  @Nullable KeyRecord changed() {
    return changes == 0 ? null : record;
  }

  /** The outcome holds only once the last change has its quorum. */
  CommandOutcome apply(Command command) {
    if (command instanceof Update update) {
      return update.condition().holdsFor(record)
          ? new CommandOutcome.Written(put(update.value(), null))
          : mismatch();
    }
    return command instanceof Modify modify ? modify(modify) : CommandOutcome.of(record);
  }

  CommandOutcome mismatch() {
    return new CommandOutcome.Mismatch(CurrentValue.of(record, smallRead));
  }

  private CommandOutcome modify(Modify command) {
    Edit edit = command.edit();
    if (!(CommandOutcome.of(record) instanceof CommandOutcome.Found found)) {
      Value initial = edit.initial();
      return initial == null
          ? new CommandOutcome.NotFound()
          : new CommandOutcome.Edited(initial, put(initial, null), initial.expiresAt());
    }
    Value present = found.value();
    if (!command.condition().holdsFor(record)) {
      return mismatch();
    } else if (!edit.fits(present)) {
      return new CommandOutcome.Unfit();
    } else if (edit instanceof Edit.Touch touch) {
      Value touched = touch.applyTo(present);
      if (touched.expiresAt() != present.expiresAt()) {
        put(touched, record);
      }
      Value shown = touch.withBytes() ? touched : touched.withoutBytes();
      return new CommandOutcome.Edited(shown, found.version(), present.expiresAt());
    } else if (edit instanceof Edit.Count || edit instanceof Edit.Add) {
      Value counted = Objects.requireNonNull(edit.applyTo(present));
      return new CommandOutcome.Edited(counted, put(counted, null), present.expiresAt());
    }
    return new CommandOutcome.Written(put(edit.applyTo(present), null));
  }

  /**
   * Returns the fresh stamp, which is also the version unless that of a touched record is kept. A
   * value that has expired already is written as a tombstone, so that no slower clock sees it.
   */
  private Stamp put(@Nullable Value value, @Nullable KeyRecord touched) {
    Stamp stamp = wonBallot.nextStamp();
    KeyRecord fresh =
        touched == null
            ? new KeyRecord(key, stamp, stamp, value, timeOfWrite(value))
            : new KeyRecord(key, stamp, touched.version(), value, touched.writtenAt());
    Verdict deadline = expiry.judge(fresh);
    undecided |= deadline == Verdict.UNKNOWN;
    record = deadline == Verdict.PASSED ? KeyRecord.of(key, stamp, null) : fresh;
    changes++;
    return stamp;
  }

  private long timeOfWrite(@Nullable Value value) {
    if (value == null || value.origin() != Value.MEMCACHED) {
      return KeyRecord.UNTIMED;
    }
    OptionalLong now = expiry.timeOfWrite();
    undecided |= now.isEmpty();
    return now.orElse(KeyRecord.UNTIMED);
  }
}

package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Intent;
import chord.core.replication.KeyRecord;
import org.jspecify.annotations.Nullable;

/**
 * Prepares a get, an update or an edit for a transaction: works out what the command would do, and
 * stores that in an intent. The answer is the command's own, and holds if the attempt commits.
 */
public final class KeyPrepare {
  private final Expiry expiry;
  private final Settings settings;

  public KeyPrepare(Expiry expiry, Settings settings) {
    this.expiry = expiry;
    this.settings = settings;
  }

  /** Writes nothing if the command cannot be applied, or would fetch more than the limit. */
  public void run(LockedKey locked, Command command, Attempt attempt, int limit) {
    locked.recall(record -> apply(locked, record, command, attempt, limit));
  }

  private void apply(
      LockedKey locked, @Nullable KeyRecord record, Command command, Attempt attempt, int limit) {
    Draft draft =
        new Draft(command.key(), record, locked.wonBallot(), expiry, settings.smallRead());
    // On its own an edit tests its condition only against a value. Here absence fails it too.
    CommandOutcome outcome =
        command instanceof Command.Modify modify && !modify.condition().holdsFor(record)
            ? draft.mismatch()
            : draft.apply(command);
    Message answer = SizedRead.within(limit, outcome);
    KeyRecord changed = draft.changed();
    if (draft.isUndecided()) {
      locked.refuseWithoutTime();
    } else if (!(answer instanceof CommandOutcome)
        || outcome instanceof CommandOutcome.Mismatch
        || outcome instanceof CommandOutcome.Unfit) {
      locked.end(answer);
    } else if (changed == null) {
      locked.prepare(Intent.toRead(attempt), () -> locked.end(answer));
    } else {
      locked.prepare(
          new Intent(attempt, changed.version(), changed.value()), () -> locked.end(answer));
    }
  }
}

package chord.core.transaction;

import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.TableOutcome;
import chord.core.table.eval.Conditions;
import chord.core.table.format.ItemFormat;
import chord.core.table.leader.TableCommand;
import chord.core.table.leader.TableCommandOutcome;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Invalid;
import chord.core.transaction.TransactionOutcome.Result;
import org.jspecify.annotations.Nullable;

/**
 * An operation, with the command that its key's leader is to prepare.
 *
 * @param index the operation's place in the transaction
 */
record Step(int index, Operation operation, Command command) {
  /** What a leader's answer means for the transaction. */
  sealed interface Meaning {}

  /** The operation can go ahead, and will have this result. */
  record Ready(Result result) implements Meaning {}

  /** It cannot: the outcome is a verdict on the whole transaction, or a failure. */
  record Stopped(CommandOutcome outcome) implements Meaning {}

  Key key() {
    return command.key();
  }

  /** The leader tests the condition of a write. That of a read is tested here. */
  Meaning meaningOf(CommandOutcome answer, int smallRead) {
    if (answer instanceof CommandOutcome.Found found) {
      return ofRead(KeyRecord.of(key(), found.version(), found.value()), smallRead);
    } else if (answer instanceof CommandOutcome.NotFound) {
      return ofRead(null, smallRead);
    } else if (answer instanceof CommandOutcome.Written written) {
      return new Ready(deletes() ? Result.ABSENT : new Result(written.version(), null));
    } else if (answer instanceof CommandOutcome.Edited edited) {
      return new Ready(new Result(edited.version(), edited.value()));
    } else if (answer instanceof TableCommandOutcome.Updated updated) {
      return new Ready(new Result(updated.version(), Value.of(updated.item())));
    } else if (answer instanceof CommandOutcome.Mismatch mismatch) {
      return new Stopped(new Failed(index, mismatch.present()));
    } else if (answer instanceof TableCommandOutcome.Rejected rejected) {
      return new Stopped(new Invalid(index, rejected.refusal()));
    } else if (answer instanceof CommandOutcome.Unfit) {
      return new Stopped(
          new Invalid(index, new TableOutcome.Refused(TableOutcome.Reason.INVALID, whyUnfit())));
    }
    return new Stopped(answer);
  }

  /** The size of the result's value as a client gets it. An item may be stored compressed. */
  int bytesOf(Result result) {
    return operation instanceof Operation.OnItem && result.value() != null
        ? ItemFormat.size(result.value().bytes())
        : result.valueBytes();
  }

  private Meaning ofRead(@Nullable KeyRecord present, int smallRead) {
    if (!isMetBy(present)) {
      return new Stopped(new Failed(index, CurrentValue.of(present, smallRead)));
    }
    return new Ready(
        present == null
            ? Result.ABSENT
            : new Result(present.version(), operation.givesValue() ? present.value() : null));
  }

  private boolean isMetBy(@Nullable KeyRecord present) {
    if (operation instanceof Operation.ReadItem read) {
      Stamp version = present == null ? null : present.version();
      return Conditions.isMet(read.expectation(), ItemFormat.item(present), version);
    }
    return !(operation instanceof Operation.ReadKey read) || read.condition().holdsFor(present);
  }

  private boolean deletes() {
    return (command instanceof Command.Update update && update.value() == null)
        || (command instanceof TableCommand.WriteItem write && write.item() == null);
  }

  private String whyUnfit() {
    return operation instanceof Operation.EditKey edit && edit.edit() instanceof Edit.Add
        ? "the value is not a signed 64-bit number, or the sum would not be one"
        : "the edit does not fit the value";
  }
}

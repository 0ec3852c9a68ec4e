package chord.core.transaction;

import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.ItemSize;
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
  private static final int SMALL_ITEM = 16 << 10;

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
    } else if (answer instanceof TableCommandOutcome.Replaced replaced) {
      Value item = replaced.item() == null ? null : Value.of(replaced.item());
      Stamp version = replaced.exists() ? replaced.version() : null;
      return new Ready(new Result(version, item, replaced.old(), replaced.size()));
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
    if (!(operation instanceof Operation.OnItem)) {
      return result.valueBytes();
    }
    return (result.value() == null ? 0 : sizeOf(result.value().bytes()))
        + (result.old() == null ? 0 : sizeOf(result.old()));
  }

  /** As limits count it. A small item is not worth decoding for that. */
  private static int sizeOf(Bytes item) {
    int stored = ItemFormat.size(item);
    return stored <= SMALL_ITEM ? stored : Math.min(stored, ItemSize.of(ItemFormat.item(item)));
  }

  private Meaning ofRead(@Nullable KeyRecord present, int smallRead) {
    if (!isMetBy(present)) {
      boolean whole = operation instanceof Operation.ReadItem read && read.itemOnMismatch();
      return new Stopped(
          new Failed(index, CurrentValue.of(present, whole ? ReadBudget.NO_LIMIT : smallRead)));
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

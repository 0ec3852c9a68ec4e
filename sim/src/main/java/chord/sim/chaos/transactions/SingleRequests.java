package chord.sim.chaos.transactions;

import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.Item;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.format.ItemFormat;
import chord.core.transaction.Operation;
import chord.core.transaction.TransactionOutcome;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Result;
import chord.sim.chaos.workload.RequestSender;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends an operation as the plain request that does the same, and reports the outcome as that of a
 * transaction. So one recorder serves both.
 */
record SingleRequests(RequestSender sender) {
  /** A read must have no condition. */
  void send(Operation operation, Consumer<CommandOutcome> done) {
    Consumer<CommandOutcome> ofKey = outcome -> done.accept(verdictOf(outcome));
    Consumer<TableOutcome> ofItem = outcome -> done.accept(verdictOf(outcome));
    if (operation instanceof Operation.WriteKey write) {
      sender.send(new Command.Update(write.key(), write.value(), write.condition()), ofKey);
    } else if (operation instanceof Operation.EditKey edit) {
      sender.send(
          new Command.Modify(edit.key(), edit.edit(), edit.condition()),
          outcome ->
              done.accept(
                  outcome instanceof CommandOutcome.NotFound
                      ? new Failed(0, new CurrentValue.Absent<>())
                      : verdictOf(outcome)));
    } else if (operation instanceof Operation.ReadKey read) {
      sender.send(new Command.Get(read.key()), ofKey);
    } else if (operation instanceof Operation.WriteItem write) {
      sender.send(write.write(), ofItem);
    } else if (operation instanceof Operation.ReadItem read) {
      sender.send(new TableRequest.GetItem(read.table(), read.key()), ofItem);
    }
  }

  static CommandOutcome verdictOf(CommandOutcome outcome) {
    if (outcome instanceof CommandOutcome.Found found) {
      return committed(found.version(), found.value());
    } else if (outcome instanceof CommandOutcome.NotFound) {
      return committed(null, null);
    } else if (outcome instanceof CommandOutcome.Written written) {
      return committed(written.version(), null);
    } else if (outcome instanceof CommandOutcome.Edited edited) {
      return committed(edited.version(), edited.value());
    }
    return outcome instanceof CommandOutcome.Mismatch mismatch
        ? new Failed(0, mismatch.present())
        : outcome;
  }

  static CommandOutcome verdictOf(TableOutcome outcome) {
    if (outcome instanceof TableOutcome.Found found) {
      return committed(found.version(), stored(found.item()));
    } else if (outcome instanceof TableOutcome.NotFound) {
      return committed(null, null);
    } else if (outcome instanceof TableOutcome.Written written) {
      return committed(written.version(), written.item() == null ? null : stored(written.item()));
    } else if (outcome instanceof TableOutcome.Mismatch mismatch) {
      return new Failed(0, mismatch.present().map(SingleRequests::stored));
    } else if (outcome instanceof TableOutcome.Refused refused) {
      return new TransactionOutcome.Invalid(0, refused);
    }
    return outcome instanceof TableOutcome.Unknown unknown
        ? new CommandOutcome.Unknown(unknown.reason())
        : new CommandOutcome.Unavailable(outcome.toString());
  }

  private static Committed committed(@Nullable Stamp version, @Nullable Value value) {
    return new Committed(List.of(new Result(version, value)));
  }

  private static Value stored(Item item) {
    return Value.of(ItemFormat.encode(item));
  }
}

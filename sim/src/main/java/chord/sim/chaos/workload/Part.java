package chord.sim.chaos.workload;

import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.Item;
import chord.core.table.TableOutcome;
import chord.core.table.format.ItemFormat;
import chord.core.table.leader.TableCommandOutcome.Replaced;
import chord.core.transaction.Operation;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Invalid;
import chord.core.transaction.TransactionOutcome.Result;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An operation of a transaction on a key or an item that single requests use too. To that one's
 * history it is one more request, which lasts as long as the transaction.
 *
 * @param recorder takes the outcome that the operation would have had as a single command
 */
public record Part(Operation operation, Consumer<CommandOutcome> recorder) {
  /** Stands in for the version of a delete, which a transaction does not report. */
  static final Stamp UNTOLD = new Stamp(0);

  /** A part whose recorder takes the outcomes of requests to a table. */
  static Part ofItem(Operation operation, Consumer<TableOutcome> recorder) {
    return new Part(operation, outcome -> recorder.accept(asOfItem(outcome)));
  }

  /** Tells each part its share of the transaction's outcome. */
  public static void report(List<Part> parts, CommandOutcome outcome) {
    for (int i = 0; i < parts.size(); i++) {
      Part part = parts.get(i);
      if (outcome instanceof Committed committed) {
        part.recorder.accept(part.success(committed.results().get(i)));
      } else if (outcome instanceof Failed failed) {
        part.recorder.accept(
            failed.operation() == i
                ? new CommandOutcome.Mismatch(failed.present())
                : new CommandOutcome.Unavailable("another operation's condition failed"));
      } else {
        part.recorder.accept(outcome);
      }
    }
  }

  private CommandOutcome success(Result result) {
    Stamp version = Objects.requireNonNullElse(result.version(), UNTOLD);
    Value value = result.value();
    if (operation instanceof Operation.ReadKey || operation instanceof Operation.ReadItem) {
      return value == null
          ? new CommandOutcome.NotFound()
          : new CommandOutcome.Found(value, version);
    } else if (operation instanceof Operation.WriteItem && result.valueBytes() > 0) {
      return new Replaced(
          version,
          result.version() != null,
          value == null ? null : value.bytes(),
          result.old(),
          result.size());
    } else if (operation instanceof Operation.EditKey && result.version() == null) {
      return new CommandOutcome.NotFound();
    }
    return operation instanceof Operation.EditKey && value != null
        ? new CommandOutcome.Edited(value, version, value.expiresAt())
        : new CommandOutcome.Written(version);
  }

  private static TableOutcome asOfItem(CommandOutcome outcome) {
    if (outcome instanceof CommandOutcome.Found found) {
      return new TableOutcome.Found(itemIn(found.value()), found.version());
    } else if (outcome instanceof CommandOutcome.NotFound) {
      return new TableOutcome.NotFound();
    } else if (outcome instanceof CommandOutcome.Written written) {
      return new TableOutcome.Written(written.version());
    } else if (outcome instanceof Replaced replaced) {
      return new TableOutcome.Written(
          replaced.version(),
          itemOrNone(replaced.item()),
          itemOrNone(replaced.old()),
          replaced.size());
    } else if (outcome instanceof CommandOutcome.Mismatch mismatch) {
      return new TableOutcome.Mismatch(mismatch.present().map(Part::itemIn));
    } else if (outcome instanceof Invalid invalid) {
      return invalid.refusal();
    }
    return outcome instanceof CommandOutcome.Unknown unknown
        ? new TableOutcome.Unknown(unknown.reason())
        : new TableOutcome.Unavailable(outcome.toString());
  }

  private static Item itemIn(Value stored) {
    return ItemFormat.item(stored.bytes());
  }

  private static @Nullable Item itemOrNone(@Nullable Bytes stored) {
    return stored == null ? null : ItemFormat.item(stored);
  }
}

package chord.core.table.leader;

import chord.core.Settings;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.KeyRecord;
import chord.core.table.TableRequest;
import chord.core.table.eval.Checks;

/**
 * How many bytes a request or a command is charged at admission. A write that is answered with
 * items is charged a moving average of the sizes of recent items.
 */
public final class Weights {
  private static final int ITEMS_AVERAGED = 8;

  private final int smallRead;
  private int usualItem;

  public Weights(Settings settings) {
    this.smallRead = settings.smallRead();
  }

  /** Takes the item in an answer, or its absence, into the average. */
  public void note(Message answer) {
    if (answer instanceof CommandOutcome.Found || answer instanceof CommandOutcome.NotFound) {
      usualItem += (((CommandOutcome) answer).fetchedBytes() - usualItem) / ITEMS_AVERAGED;
    } else if (answer instanceof TableCommandOutcome.Replaced replaced) {
      usualItem += (replaced.fetchedBytes() - usualItem) / ITEMS_AVERAGED;
    }
  }

  /** The charge for the answer. What a read fetches beyond it comes out of a {@code ReadBudget}. */
  public int ofAnswerTo(TableRequest request) {
    return request instanceof TableRequest.Write write && write.returning().bringsItems()
        ? usualItem
        : smallRead;
  }

  int of(TableCommand command) {
    int bytes = KeyRecord.weight(command.key(), null);
    if (command instanceof TableCommand.PutDefinition put) {
      return bytes + put.definition().weight();
    } else if (command instanceof TableCommand.MarkVerified mark) {
      return bytes
          + mark.others().stream().mapToInt(entry -> KeyRecord.weight(entry.key(), null)).sum();
    } else if (command instanceof TableCommand.WriteItem write) {
      bytes += write.item() == null ? usualItem : write.item().size();
      bytes += write.item() != null && write.returning().bringsItems() ? usualItem : 0;
      return bytes + Checks.of(write.expectation(), write.update(), write.returning()).bytes();
    }
    return bytes + (command.fetches() == Command.Fetches.NOTHING ? 0 : smallRead);
  }
}

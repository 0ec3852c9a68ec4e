package chord.core.table.leader;

import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.table.Returning;
import chord.core.table.TableOutcome;
import org.jspecify.annotations.Nullable;

/** How a {@link TableCommand} ended, where no other {@link CommandOutcome} says it. */
public sealed interface TableCommandOutcome extends CommandOutcome.Answer {
  /** The sender's definition is out of date. Nothing was written. */
  record Outdated() implements TableCommandOutcome {}

  /** The command was carried out, and has no result. */
  record Done() implements TableCommandOutcome {}

  /**
   * The write is durable. The items are in their stored form, and as its {@link Returning} asked.
   *
   * @param exists whether it has left an item
   */
  record Replaced(
      Stamp version, boolean exists, @Nullable Bytes item, @Nullable Bytes old, int size)
      implements TableCommandOutcome {
    @Override
    public int fetchedBytes() {
      return (item == null ? 0 : item.size()) + (old == null ? 0 : old.size());
    }
  }

  /** The write is at fault, and nothing was written. */
  record Rejected(TableOutcome.Refused refusal) implements TableCommandOutcome {}

  /**
   * If the entry is stale, no write that has begun can make it good again.
   *
   * @param itemExpiresAt the item's deadline, if the entry is good
   */
  record Checked(boolean stale, long itemExpiresAt) implements TableCommandOutcome {}

  /** A schema change has got as far as {@code next}, which is null at the end of the ring. */
  record Progress(@Nullable Key next, long indexed, long skipped) implements TableCommandOutcome {
    /** This and the step that followed it, as one. */
    Progress then(Progress later) {
      return new Progress(later.next, indexed + later.indexed, skipped + later.skipped);
    }
  }
}

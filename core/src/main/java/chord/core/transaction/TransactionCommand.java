package chord.core.transaction;

import chord.core.replication.Attempt;
import chord.core.replication.Claim;
import chord.core.replication.Command;
import chord.core.replication.Key;
import chord.core.table.leader.TableCommand;
import java.time.Duration;

/** What transactions ask of the leader of a key. */
public sealed interface TransactionCommand extends Command.LayerCommand {
  /**
   * Has the leader of the decision's key carry a transaction out. Gives a {@link
   * TransactionOutcome}.
   *
   * @param timeout how long the leader may go on trying
   */
  record Execute(Key key, Transaction transaction, Duration timeout) implements TransactionCommand {
    @Override
    public boolean isWrite() {
      return transaction.writes() || transaction.token() != null;
    }

    /** Even one that only reads may take many rounds, and a repeat would start from nothing. */
    @Override
    public boolean isAwaitedToTheEnd() {
      return true;
    }

    @Override
    public Fetches fetches() {
      return transaction.fetches() ? Fetches.RESULTS : Fetches.NOTHING;
    }

    @Override
    public int weight(int smallRead) {
      return transaction.weight() + smallRead;
    }
  }

  /**
   * Puts an intent on a key. Gives what the command would, or {@code Conflict}. It is never sent
   * twice, so an attempt prepares a key at most once.
   *
   * @param command a get, an update or an edit of a plain key, or a read or a write of an item
   */
  record Prepare(Command command, Claim claim) implements TransactionCommand {
    public Prepare {
      if (!(command instanceof Command.Get
          || command instanceof Command.Update
          || command instanceof Command.Modify
          || command instanceof TableCommand.ReadItem
          || command instanceof TableCommand.WriteItem)) {
        throw new IllegalArgumentException("the command cannot be prepared");
      }
    }

    @Override
    public Key key() {
      return command.key();
    }

    @Override
    public boolean isWrite() {
      return true;
    }

    @Override
    public Fetches fetches() {
      boolean bringsItems =
          command instanceof TableCommand.WriteItem write && write.returning().bringsItems();
      return bringsItems ? Fetches.VALUE : command.fetches();
    }
  }

  /**
   * Applies the attempt's intent, or drops it. Safe to repeat. Gives {@code Written}, or {@code
   * NotFound} if the intent was gone.
   */
  record Resolve(Key key, Attempt attempt, boolean committed) implements TransactionCommand {}

  /** Asks how far an attempt has come. Gives {@code LookedUp}. */
  record LookUp(Attempt attempt) implements TransactionCommand {
    @Override
    public Key key() {
      return attempt.decision();
    }
  }
}

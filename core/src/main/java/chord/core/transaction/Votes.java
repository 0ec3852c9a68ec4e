package chord.core.transaction;

import chord.core.port.Message;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CurrentValue;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Value;
import chord.core.table.TableOutcome;
import chord.core.table.format.MalformedRecordException;
import chord.core.table.leader.TableCommandOutcome;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Invalid;
import chord.core.transaction.TransactionOutcome.Result;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects the answers to one round of a transaction's steps, and says what they come to. */
final class Votes {
  private final Result[] results;
  private final int limit;
  private final int smallRead;
  private @Nullable CommandOutcome obstacle;
  private long bytes;

  /** The conditions that failed, and the bytes of the items that were asked of them. */
  private final List<Failed> failures = new ArrayList<>();

  private long failureBytes;

  /** The limit is the most bytes of values that the results may have. */
  Votes(int steps, int limit, int smallRead) {
    this.results = new Result[steps];
    this.limit = Math.min(limit, Transaction.MOST_BYTES);
    this.smallRead = smallRead;
  }

  void add(Step step, CommandOutcome answer) {
    Consumer<CommandOutcome> count = outcome -> add(step, step.meaningOf(outcome, smallRead));
    MalformedRecordException.guard(count, this::addObstacle).accept(answer);
  }

  private void add(Step step, Step.Meaning meaning) {
    if (meaning instanceof Step.Ready ready) {
      // Past the limit, only the sizes are of use.
      bytes += Math.max(ready.result().valueBytes(), step.bytesOf(ready.result()));
      results[step.index()] = bytes <= limit ? ready.result() : Result.ABSENT;
    } else {
      CommandOutcome outcome = ((Step.Stopped) meaning).outcome();
      if (outcome instanceof Failed failed) {
        addFailure(step, failed);
      }
      addObstacle(outcome);
    }
  }

  void addObstacle(CommandOutcome outcome) {
    if (obstacle == null || rank(outcome) < rank(obstacle)) {
      obstacle = outcome;
    }
  }

  /** Keeps the item only if it was asked for, and is within the limit. */
  private void addFailure(Step step, Failed failed) {
    boolean asked = step.operation() instanceof Operation.OnItem on && on.itemOnMismatch();
    failureBytes += asked ? failed.fetchedBytes() : 0;
    failures.add(
        !(asked && failureBytes <= limit)
                && failed.present() instanceof CurrentValue.Whole<Value> whole
            ? new Failed(step.index(), new CurrentValue.VersionOnly<>(whole.version()))
            : failed);
  }

  /** Whether the steps that have not been sent need not be. */
  boolean isLost() {
    return obstacle != null || bytes > Transaction.MOST_BYTES;
  }

  /**
   * {@code Committed} if every step is ready; else the obstacle that says most, or {@code
   * TooLarge}.
   */
  Message outcome() {
    if (bytes > Transaction.MOST_BYTES && !(obstacle instanceof TransactionOutcome)) {
      return TransactionChecks.whole(
          TableOutcome.Reason.TOO_LARGE, "the results of a transaction have at most 4 MiB in all");
    } else if (obstacle instanceof Failed first) {
      return failure(first);
    } else if (obstacle != null) {
      return obstacle;
    }
    return bytes > limit
        ? new ReplicaMessage.TooLarge((int) bytes)
        : new Committed(List.of(results));
  }

  /** There is always room for one small value, which is the first failure's. */
  private Message failure(Failed first) {
    if (failureBytes > limit && limit < Transaction.MOST_BYTES) {
      return new ReplicaMessage.TooLarge((int) Math.min(failureBytes, Transaction.MOST_BYTES));
    }
    failures.sort(Comparator.comparingInt(Failed::operation));
    if (first.fetchedBytes() <= smallRead) {
      failures.set(0, first);
    }
    return Failed.of(failures);
  }

  /** Whether a new attempt may well get past this. A prepare in doubt only aborts its attempt. */
  static boolean isPassing(Message obstacle) {
    return obstacle instanceof CommandOutcome.Conflict
        || obstacle instanceof CommandOutcome.Unknown
        || obstacle instanceof TableCommandOutcome.Outdated;
  }

  /** Verdicts come first, in the order of their operations, and what will pass comes last. */
  private static int rank(CommandOutcome obstacle) {
    if (obstacle instanceof Failed failed) {
      return failed.operation();
    } else if (obstacle instanceof Invalid invalid) {
      return invalid.operation();
    }
    return Transaction.MOST_OPERATIONS + (isPassing(obstacle) ? 1 : 0);
  }
}

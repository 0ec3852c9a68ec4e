package chord.core.transaction;

import chord.core.Settings;
import chord.core.replication.Attempt;
import chord.core.replication.Claim;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.table.leader.Pacing;
import chord.core.table.leader.TableCommandOutcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/**
 * The first phase of one attempt: it has an intent put on every key.
 *
 * <p>It does so either for all keys at once, and then never waits for another attempt's intent, or
 * one key at a time in their order, and then waits. So no attempts wait for each other in a cycle.
 */
final class PrepareRound {
  private final Settings settings;
  private final Deadline deadline;
  private final Attempt attempt;
  private final Votes votes;
  private final List<Key> touched = new ArrayList<>();

  PrepareRound(Settings settings, Deadline deadline, Attempt attempt, Votes votes) {
    this.settings = settings;
    this.deadline = deadline;
    this.attempt = attempt;
    this.votes = votes;
  }

  /** The keys that may hold the attempt's intent, or may yet. */
  List<Key> touched() {
    return touched;
  }

  void atOnce(List<Step> steps, Runnable done) {
    Pacing.each(settings, steps, (step, next) -> prepare(step, Duration.ZERO, next), done);
  }

  void inOrder(List<Step> steps, Runnable done) {
    from(steps.stream().sorted(Comparator.comparing(Step::key)).iterator(), done);
  }

  private void from(Iterator<Step> steps, Runnable done) {
    if (!steps.hasNext() || votes.isLost()) {
      done.run();
      return;
    }
    // Once it holds a key, others may be waiting for it. The rest of the time is for the write.
    Duration longest = touched.isEmpty() ? settings.roundTimeout() : settings.probeTimeout();
    Duration patience = deadline.left(longest.plus(longest)).dividedBy(2);
    prepare(steps.next(), patience, () -> from(steps, done));
  }

  private void prepare(Step step, Duration patience, Runnable done) {
    if (votes.isLost()) {
      done.run();
      return;
    }
    deadline.send(
        new TransactionCommand.Prepare(
            step.command(), new Claim(attempt, patience, deadline.age())),
        patience.plus(settings.roundTimeout()),
        answer -> {
          if (mayHaveWritten(answer)) {
            touched.add(step.key());
          }
          votes.add(step, answer);
          done.run();
        });
  }

  private static boolean mayHaveWritten(CommandOutcome answer) {
    return answer instanceof CommandOutcome.Written
        || answer instanceof CommandOutcome.Found
        || answer instanceof CommandOutcome.NotFound
        || answer instanceof CommandOutcome.Edited
        || answer instanceof TableCommandOutcome.Replaced
        || answer instanceof CommandOutcome.Unknown;
  }
}

package chord.core.transaction;

import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.Ballot;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Stamp;
import chord.core.transaction.TransactionOutcome.Committed;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An attempt that commits in one synced round, as in CockroachDB's parallel commits (Taft et al.,
 * 2020). Its decision is <em>staged</em> while its keys are prepared, and lists them.
 *
 * <pre>
 *   stage the decision ──┐
 *                        ├─▶ answer ─▶ write the commit ─▶ resolve each key ─▶ retire the decision
 *   prepare each key ────┘
 * </pre>
 *
 * <p>A staged decision commits if every key has its intent, and a later leader goes by that, in a
 * {@link CommitRecovery}. So no intent is applied while the decision is staged, and none is dropped
 * unless another is sure never to be written.
 */
final class ParallelCommit {
  private final Decisions decisions;
  private final Finisher finisher;
  private final Attempt attempt;
  private final PrepareRound round;
  private final Votes votes;
  private final Decision staged;
  private final Consumer<Message> answer;
  private final Consumer<Message> aborted;
  private final Runnable ended;
  private @Nullable Message staging;
  private boolean voted;
  private boolean answered;

  /**
   * @param answer gets the results, or that they are unknown
   * @param aborted gets the obstacle instead, if the attempt will never commit
   * @param ended runs once the intents have been dealt with too
   */
  ParallelCommit(
      Decisions decisions,
      Finisher finisher,
      Attempt attempt,
      PrepareRound round,
      Votes votes,
      Decision staged,
      Consumer<Message> answer,
      Consumer<Message> aborted,
      Runnable ended) {
    this.decisions = decisions;
    this.finisher = finisher;
    this.attempt = attempt;
    this.round = round;
    this.votes = votes;
    this.staged = staged;
    this.answer = answer;
    this.aborted = aborted;
    this.ended = ended;
  }

  /**
   * The intents alone must tell a recovery the verdict and the results, which holds for puts and
   * deletes of plain keys. And a change of leader leaves the outcome unknown, so the client must be
   * one that asks again by itself.
   */
  static boolean suits(Transaction transaction) {
    for (Operation operation : transaction.operations()) {
      if (!(operation instanceof Operation.WriteKey)) {
        return false;
      }
    }
    return transaction.token() != null && transaction.token().isRandom();
  }

  /** The decision is queued first, so a lookup that finds none here may say "aborted". */
  void run(Ballot began, List<Step> steps) {
    decisions.commitOrStage(
        attempt,
        began,
        staged,
        true,
        outcome -> {
          staging = outcome;
          conclude();
        });
    round.atOnce(
        steps,
        () -> {
          voted = true;
          conclude();
        });
  }

  private void conclude() {
    if (staging == null || !voted) {
      return;
    }
    boolean cannotCommit = round.keysThatMayHoldIntent().size() < staged.keys().size();
    if (!(staging instanceof CommandOutcome.Written written)) {
      if (cannotCommit || !(staging instanceof CommandOutcome.Unknown)) {
        abort();
      } else {
        leaveToRecovery();
      }
    } else if (votes.outcome() instanceof Committed results) {
      commit(written.version(), results);
    } else if (cannotCommit) {
      decisions.conclude(attempt, written.version(), null, deleted -> {}, () -> {});
      abort();
    } else {
      // A prepare in doubt may have landed, so the attempt stands until its decision is deleted.
      decisions.conclude(
          attempt, written.version(), null, deleted -> abort(), this::leaveToRecovery);
    }
  }

  /**
   * Under a broken seal, a recovery may have aborted the attempt. Then the write will show that.
   */
  private void commit(Stamp stagedVersion, Committed results) {
    Decision decision = staged.committed(results);
    Consumer<Stamp> onWritten =
        version -> {
          finisher.finish(attempt.decision(), decision, version, ended);
          answerOnce(results);
        };
    decisions.conclude(attempt, stagedVersion, decision, onWritten, () -> leaveToRecovery(results));
    if (round.hasUnbrokenSeals()) {
      answerOnce(results);
    }
  }

  private void abort() {
    decisions.abort(attempt);
    finisher.release(attempt, round.keysThatMayHoldIntent(), ended);
    Message outcome = votes.outcome();
    aborted.accept(outcome instanceof Committed ? new CommandOutcome.Conflict() : outcome);
  }

  private void leaveToRecovery() {
    leaveToRecovery(null);
  }

  private void leaveToRecovery(@Nullable Committed results) {
    decisions.forget(attempt);
    answerOnce(
        results != null && round.hasUnbrokenSeals()
            ? results
            : new CommandOutcome.Unknown("the coordinator could not store its decision"));
    finisher.requestRecovery(attempt, ended);
  }

  private void answerOnce(Message outcome) {
    if (!answered) {
      answered = true;
      answer.accept(outcome);
    }
  }
}

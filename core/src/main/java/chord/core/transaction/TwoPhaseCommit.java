package chord.core.transaction;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.Ballot;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.TableOutcome;
import chord.core.table.format.MalformedRecordException;
import chord.core.table.leader.TableCommandOutcome;
import chord.core.transaction.TransactionCommand.Execute;
import chord.core.transaction.TransactionOutcome.Committed;
import java.util.List;
import java.util.function.Consumer;

/**
 * Coordinates one transaction, at the leader of its decision's key.
 *
 * <pre>
 *   read the token's decision ── found ──────────────────────────────▶ answer as before
 *            │
 *            ▼          conflict: release the keys, and wait for them in order
 *     prepare each key ◀──────────────┐
 *            │ ├──────────────────────┘
 *            │ └─ a condition fails ─▶ release the keys, store the verdict ─▶ answer
 *            ▼
 *    write the decision: the commit ─▶ answer ─▶ resolve each key ─▶ retire the decision
 * </pre>
 *
 * <p>Every step is a write of one linearizable key, so nothing here needs to survive a crash. It
 * descends from Percolator (Peng and Dabek, 2010), with intents as CockroachDB has them.
 */
final class TwoPhaseCommit {
  private static final int MOST_DOUBLINGS = 6;

  private final Settings settings;
  private final Events events;
  private final LeaderApi leaderApi;
  private final Planner planner;
  private final Decisions decisions;
  private final Finisher finisher;
  private final Deadline deadline;
  private final Key key;
  private final Transaction transaction;
  private final int limit;
  private final Consumer<Message> reply;
  private final Runnable ended;
  private boolean readsOnlyOptimistically;
  private boolean inOrder;

  /** How many attempts have ended because a prepare was in doubt. */
  private int doubts;

  /** The request, and each attempt whose intents are being resolved. */
  private int open = 1;

  /**
   * @param limit the most bytes that the results may have
   * @param ended runs after the answer, once the intents have been dealt with too
   */
  TwoPhaseCommit(
      Settings settings,
      Events events,
      LeaderApi leaderApi,
      Planner planner,
      Decisions decisions,
      Finisher finisher,
      Deadline deadline,
      Execute request,
      int limit,
      Consumer<Message> reply,
      Runnable ended) {
    this.settings = settings;
    this.events = events;
    this.leaderApi = leaderApi;
    this.planner = planner;
    this.decisions = decisions;
    this.finisher = finisher;
    this.deadline = deadline;
    this.key = request.key();
    this.transaction = request.transaction();
    this.limit = limit;
    this.reply = reply;
    this.ended = ended;
    this.readsOnlyOptimistically = !request.isWrite();
    this.inOrder = transaction.operations().size() == 1; // One key is in order, so it may wait.
  }

  void start() {
    Runnable plan = () -> planner.plan(transaction.operations(), this::attempt, this::onStopped);
    if (transaction.token() == null || decisions.isSurelyNew(key)) {
      plan.run();
      return;
    }
    decisions.read(
        key,
        found -> {
          if (found instanceof CommandOutcome.NotFound) {
            plan.run();
          } else {
            answerFrom(found);
          }
        });
  }

  private void attempt(List<Step> steps) {
    Ballot began = leaderApi.ballotAt(key.point());
    if (began == null) {
      tryElsewhere();
    } else if (readsOnlyOptimistically) {
      new DoubleRead(settings, deadline, steps, limit).run(outcome -> onRead(steps, outcome));
    } else {
      prepare(steps, began);
    }
  }

  private void onRead(List<Step> steps, Message outcome) {
    readsOnlyOptimistically = outcome instanceof TableCommandOutcome.Outdated;
    if (outcome instanceof CommandOutcome.Conflict && !deadline.hasPassed()) {
      attempt(steps);
    } else {
      retryOrStop(steps, outcome);
    }
  }

  private void prepare(List<Step> steps, Ballot began) {
    Attempt attempt = decisions.begin(key);
    Votes votes = new Votes(steps.size(), limit, settings.smallRead());
    PrepareRound round = new PrepareRound(settings, deadline, attempt, votes);
    Runnable onVotes =
        () -> {
          Message outcome = votes.outcome();
          if (outcome instanceof Committed results) {
            commit(attempt, began, round.touched(), results);
          } else if (outcome instanceof ReplicaMessage.TooLarge) {
            // The request comes again at once, and must not find this one in its way.
            decisions.abort(attempt);
            Runnable released = whileResolving(attempt);
            finisher.release(
                attempt,
                round.touched(),
                () -> {
                  released.run();
                  answer(outcome);
                });
          } else {
            abort(attempt, round.touched());
            retryOrStop(steps, outcome);
          }
        };
    if (inOrder) {
      round.inOrder(steps, onVotes);
    } else {
      round.atOnce(steps, onVotes);
    }
  }

  private void retryOrStop(List<Step> steps, Message outcome) {
    if (!Votes.isPassing(outcome)) {
      onStopped(outcome);
    } else if (deadline.hasPassed()) {
      answer(
          new CommandOutcome.Unavailable(
              "time ran out while other transactions held its keys, or their nodes were slow"));
    } else if (outcome instanceof TableCommandOutcome.Outdated) {
      planner.planAfresh(transaction.operations(), this::attempt, this::onStopped);
    } else {
      events.report(Event.TRANSACTION_RETRY, key.point());
      inOrder = true;
      if (outcome instanceof CommandOutcome.Unknown) {
        // A broken connection fails a prepare at once, and each attempt leaves keys to resolve.
        long moments = 1L << Math.min(doubts++, MOST_DOUBLINGS);
        deadline.after(settings.moment().multipliedBy(moments), () -> attempt(steps));
      } else {
        attempt(steps);
      }
    }
  }

  private void commit(Attempt attempt, Ballot began, List<Key> keys, Committed results) {
    Committed kept = transaction.token() == null ? new Committed(List.of()) : results;
    Decision decision = new Decision(attempt.id(), keys, fingerprint(), kept);
    Consumer<Message> onWritten =
        outcome -> {
          if (outcome instanceof CommandOutcome.Written written) {
            finisher.finish(key, decision, written.version(), whileResolving(attempt));
            answer(results);
          } else if (outcome instanceof CommandOutcome.Unknown && transaction.writes()) {
            answer(outcome); // The next leader decides, when the intents are looked up.
          } else {
            // If it only reads, its intents may be dropped whether it has committed or not.
            abort(attempt, keys);
            answerFrom(outcome);
          }
        };
    // With no token, the decision is deleted again at once.
    boolean mayUseReserve = transaction.writes() || transaction.token() == null;
    decisions.commit(attempt, began, decision, mayUseReserve, onWritten);
  }

  private void abort(Attempt attempt, List<Key> keys) {
    decisions.abort(attempt);
    finisher.release(attempt, keys, whileResolving(attempt));
  }

  /** Keeps the transaction open until the task that this returns has run. */
  private Runnable whileResolving(Attempt attempt) {
    open++;
    return () -> {
      decisions.forget(attempt);
      close();
    };
  }

  /** Ends with no intent to apply. Under a token, a verdict is stored first. */
  private void onStopped(Message outcome) {
    if (outcome instanceof TransactionOutcome verdict && transaction.token() != null) {
      decisions.refuse(
          key,
          new Decision(0, List.of(), fingerprint(), verdict),
          stored -> {
            if (stored instanceof CommandOutcome.Written) {
              answer(verdict);
            } else {
              answerFrom(stored);
            }
          });
    } else {
      answer(outcome);
    }
  }

  /** Answers by what became of a read or write of the decision that has changed no key. */
  private void answerFrom(Message outcome) {
    if (outcome instanceof CommandOutcome.Found found) {
      MalformedRecordException.<Value>guard(this::repeat, this::answer).accept(found.value());
    } else if (outcome instanceof CommandOutcome.Unknown) {
      tryElsewhere();
    } else {
      answer(outcome);
    }
  }

  private void repeat(Value stored) {
    Decision first = DecisionFormat.decision(stored);
    int bytes = first.verdict().fetchedBytes();
    if (!first.fingerprint().equals(fingerprint())) {
      String misuse = "the token was used for another transaction; give each its own";
      answer(TransactionChecks.whole(TableOutcome.Reason.TOKEN_REUSED, misuse));
    } else {
      answer(bytes <= limit ? first.verdict() : new ReplicaMessage.TooLarge(bytes));
    }
  }

  private Bytes fingerprint() {
    return transaction.token() == null ? Bytes.EMPTY : transaction.token().fingerprint();
  }

  private void tryElsewhere() {
    answer(leaderApi.notLeader(key.point()));
  }

  /** A stopping node fails the commands that it sends, so then the next leader is tried. */
  private void answer(Message outcome) {
    boolean resigned =
        outcome instanceof CommandOutcome.Unavailable && !leaderApi.leads(key.point());
    reply.accept(resigned ? leaderApi.notLeader(key.point()) : outcome);
    close();
  }

  private void close() {
    if (--open == 0) {
      ended.run();
    }
  }
}

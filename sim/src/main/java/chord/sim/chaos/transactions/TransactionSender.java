package chord.sim.chaos.transactions;

import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Ttl;
import chord.core.table.TableOutcome;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionOutcome;
import chord.sim.chaos.fault.Actor;
import chord.sim.chaos.fault.Plan;
import chord.sim.chaos.fault.WrongClocks;
import chord.sim.chaos.workload.RequestSender;
import chord.sim.cluster.Cluster;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sends transactions, half of those that write under a token. Those are sent through two nodes at
 * once, repeated while they have no verdict, and repeated after it. All verdicts must be equal. The
 * caller hears once, of the first verdict, so to the histories a second effect is a violation.
 */
final class TransactionSender extends Actor {
  /** Sends something, and reports its outcome. */
  interface Request extends Consumer<Consumer<CommandOutcome>> {}

  private static final int MOST_REQUESTS = 4;
  private static final int REPEATS_AT_REST = 2;

  /** A token is not used again once it has less than this left to live, in probe timeouts. */
  private static final int MARGIN_BEATS = 200;

  private final RequestSender sender;
  private final WrongClocks clocks;
  private final Consumer<String> violation;
  private final Map<Tally, Long> tally = new EnumMap<>(Tally.class);
  private final List<Call> withTokens = new ArrayList<>();
  private int unreported;
  private boolean repeating = true;

  TransactionSender(
      Plan plan,
      Cluster cluster,
      RequestSender sender,
      WrongClocks clocks,
      Consumer<String> violation) {
    super(plan, cluster);
    this.sender = sender;
    this.clocks = clocks;
    this.violation = violation;
  }

  void send(List<Operation> operations, Consumer<CommandOutcome> done) {
    Transaction.Token token = null;
    if (random.nextInt(new Transaction(operations, null).writes() ? 2 : 8) == 0) {
      Bytes name =
          Bytes.utf8((withTokens.size() % 2 == 0 ? "token" : "random:") + withTokens.size());
      token = new Transaction.Token(name, name);
    }
    Call call = new Call(new Transaction(operations, token), done);
    unreported++;
    call.send();
    if (token != null) {
      withTokens.add(call);
      if (random.nextInt(4) == 0 && call.mayRepeat()) {
        call.send();
      }
    }
  }

  /** For good, since a recovery may lose a decision, and the repeat would then run anew. */
  void stopRepeating() {
    repeating = false;
  }

  /** Ways to repeat the first few that have a verdict, and the first few that are in doubt. */
  List<Request> repeats() {
    return Stream.concat(
            withTokens.stream().filter(call -> call.verdict != null).limit(REPEATS_AT_REST),
            withTokens.stream().filter(Call::isInDoubt).limit(REPEATS_AT_REST))
        .filter(Call::mayRepeat)
        .<Request>map(call -> call::repeatAtRest)
        .toList();
  }

  boolean isIdle() {
    return unreported == 0 && sender.isIdle();
  }

  Map<Tally, Long> tally() {
    return tally;
  }

  private void count(Tally what) {
    tally.merge(what, 1L, Long::sum);
  }

  /** One transaction, and all the requests that carry it. */
  private final class Call {
    private final Transaction transaction;
    private final Consumer<CommandOutcome> done;
    private final long tokenLastsUntil =
        clocks.earliest(Ttl.ofMillis(Transaction.TOKEN_LIFETIME.toMillis()));
    private @Nullable TransactionOutcome verdict;
    private @Nullable CommandOutcome doubt;
    private int requests;
    private int open;
    private boolean reported;

    Call(Transaction transaction, Consumer<CommandOutcome> done) {
      this.transaction = transaction;
      this.done = done;
    }

    boolean mayRepeat() {
      return repeating
          && transaction.token() != null
          && world.nanoTime() + plan.beats(MARGIN_BEATS).toNanos() < tokenLastsUntil;
    }

    boolean isInDoubt() {
      return verdict == null && doubt != null;
    }

    void send() {
      requests++;
      open++;
      sender.send(transaction, this::onOutcome);
    }

    void repeatAtRest(Consumer<CommandOutcome> then) {
      sender.send(
          transaction,
          outcome -> {
            if (outcome instanceof TransactionOutcome given) {
              onVerdict(given);
            }
            then.accept(outcome);
          });
    }

    private void onOutcome(CommandOutcome outcome) {
      open--;
      if (outcome instanceof TransactionOutcome given) {
        onVerdict(given);
      } else if (outcome instanceof CommandOutcome.Unknown) {
        doubt = outcome;
      }
      if (verdict == null && open == 0) {
        CommandOutcome last = doubt == null ? outcome : doubt;
        if (mayRepeat() && requests < MOST_REQUESTS) {
          repeatWithin(1, () -> report(last));
        } else {
          report(last);
        }
      }
    }

    private void onVerdict(TransactionOutcome given) {
      if (given instanceof TransactionOutcome.Invalid invalid
          && invalid.refusal().reason() != TableOutcome.Reason.UNKNOWN_TABLE) {
        violation.accept(transaction + " got " + given);
      }
      if (verdict != null) {
        count(Tally.VERDICT_REPEATED);
        if (!verdict.equals(given)) {
          violation.accept("%s got %s, and then %s".formatted(transaction, verdict, given));
        }
        return;
      }
      verdict = given;
      if (doubt != null) {
        count(Tally.DOUBT_SETTLED);
      }
      report(given);
      if (mayRepeat() && random.nextInt(6) == 0) {
        repeatWithin(20, () -> {});
      }
    }

    private void repeatWithin(int beats, Runnable ifTooLate) {
      within(
          beats,
          () -> {
            if (mayRepeat() && !sender.isStopping()) {
              send();
            } else {
              ifTooLate.run();
            }
          });
    }

    private void report(CommandOutcome outcome) {
      if (reported) {
        return;
      }
      reported = true;
      unreported--;
      if (outcome instanceof TransactionOutcome.Committed) {
        count(Tally.COMMITTED);
      } else if (outcome instanceof TransactionOutcome.Failed) {
        count(Tally.MISMATCH);
      } else {
        count(outcome instanceof CommandOutcome.Unknown ? Tally.UNKNOWN : Tally.FAILED);
      }
      done.accept(outcome);
    }
  }
}

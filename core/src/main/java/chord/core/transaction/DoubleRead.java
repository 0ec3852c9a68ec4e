package chord.core.transaction;

import chord.core.Settings;
import chord.core.port.Message;
import chord.core.replication.CommandOutcome;
import chord.core.table.leader.Pacing;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Result;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Tries a transaction that only reads without writing anything. It reads all keys and then, once
 * all have answered, reads them again. Versions never repeat, so if none has changed, all the
 * values held together between the two rounds.
 *
 * <p>That does not work for an absent key, which may have come and gone meanwhile.
 */
final class DoubleRead {
  private final Settings settings;
  private final Deadline deadline;
  private final List<Step> steps;
  private final int limit;

  DoubleRead(Settings settings, Deadline deadline, List<Step> steps, int limit) {
    this.settings = settings;
    this.deadline = deadline;
    this.steps = steps;
    this.limit = limit;
  }

  /** Ends as {@link Votes#outcome} does; with {@code Conflict} if it takes intents to tell. */
  void run(Consumer<Message> done) {
    read(
        first -> {
          if (!(first instanceof Committed committed) || steps.size() == 1) {
            done.accept(first);
            return;
          }
          List<Result> before = withoutBytes(committed);
          if (before.contains(Result.ABSENT)) {
            done.accept(new CommandOutcome.Conflict());
          } else {
            read(
                second ->
                    done.accept(
                        hasChanged(before, second) ? new CommandOutcome.Conflict() : second));
          }
        });
  }

  private static boolean hasChanged(List<Result> before, Message second) {
    return second instanceof Committed committed && !withoutBytes(committed).equals(before);
  }

  /** The versions, and the deadlines too, since a touch keeps the version. */
  private static List<Result> withoutBytes(Committed committed) {
    return committed.results().stream()
        .map(r -> r.value() == null ? r : new Result(r.version(), r.value().withoutBytes()))
        .toList();
  }

  private void read(Consumer<Message> done) {
    Votes votes = new Votes(steps.size(), limit, settings.smallRead());
    BiConsumer<Step, Runnable> read =
        (step, next) ->
            deadline.send(
                step.command(),
                settings.roundTimeout(),
                answer -> {
                  votes.add(step, answer);
                  next.run();
                });
    Pacing.each(settings, steps, read, () -> done.accept(votes.outcome()));
  }
}

package chord.core.transaction;

import chord.core.Settings;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.replication.Attempt;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Recipient;
import chord.core.replication.Value;
import chord.core.replication.leader.register.LockedKey;
import chord.core.table.leader.CommandSender;
import chord.core.table.leader.Pacing;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Result;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Settles a {@link ParallelCommit} that its coordinator has left staged. If every key has its
 * intent, the client may have been told of a commit, so it commits. If one has not, it aborts. That
 * intent may yet be written, but the inquiry has broken its leader's {@linkplain Seals seal}, so
 * the coordinator will not answer before it has met the abort.
 */
final class CommitRecovery {
  private final Settings settings;
  private final Events events;
  private final CommandSender.Router router;
  private final Finisher finisher;

  CommitRecovery(Settings settings, Events events, CommandSender.Router router, Finisher finisher) {
    this.settings = settings;
    this.events = events;
    this.router = router;
    this.finisher = finisher;
  }

  /** Replaces the locked decision with a commit or a tombstone, and hands that over. */
  void run(LockedKey locked, Attempt attempt, Decision staged, Consumer<? super KeyRecord> then) {
    locked.<Map<Key, CommandOutcome>>suspend(
        done -> inquire(attempt, staged.keys(), done),
        answers -> decide(locked, attempt, staged, answers, then));
  }

  private void inquire(Attempt attempt, List<Key> keys, Consumer<Map<Key, CommandOutcome>> done) {
    Map<Key, CommandOutcome> answers = new HashMap<>();
    BiConsumer<Key, Runnable> ask =
        (key, next) ->
            router.send(
                new TransactionCommand.Inquire(key, attempt),
                settings.roundTimeout(),
                Recipient.ANY,
                answer -> {
                  answers.put(key, answer);
                  next.run();
                });
    Pacing.each(settings, keys, ask, () -> done.accept(answers));
  }

  private void decide(
      LockedKey locked,
      Attempt attempt,
      Decision staged,
      Map<Key, CommandOutcome> answers,
      Consumer<? super KeyRecord> then) {
    if (answers.containsValue(new CommandOutcome.NotFound())) {
      abort(locked, attempt, staged, then);
      return;
    }
    List<Result> results = new ArrayList<>();
    for (Key key : staged.keys()) {
      if (!(answers.get(key) instanceof CommandOutcome.Written intent)) {
        locked.end(
            new CommandOutcome.Unavailable(
                "a transaction was cut off, and one of its keys cannot be read"));
        return;
      }
      results.add(
          staged.deletes(results.size()) ? Result.ABSENT : new Result(intent.version(), null));
    }
    commit(locked, attempt.decision(), staged.committed(new Committed(results)), then);
  }

  private void commit(
      LockedKey locked, Key key, Decision decision, Consumer<? super KeyRecord> then) {
    Value stored = decision.unfinished();
    locked.writeEvenIfFull(
        stored,
        version -> {
          events.report(Event.RECOVERED_COMMIT, key.point());
          finisher.finish(key, decision, version, () -> {});
          then.accept(KeyRecord.of(key, version, stored));
        });
  }

  private void abort(
      LockedKey locked, Attempt attempt, Decision staged, Consumer<? super KeyRecord> then) {
    locked.writeEvenIfFull(
        null,
        version -> {
          events.report(Event.RECOVERED_ABORT, attempt.decision().point());
          finisher.release(attempt, staged.keys(), () -> {});
          then.accept(KeyRecord.of(attempt.decision(), version, null));
        });
  }
}

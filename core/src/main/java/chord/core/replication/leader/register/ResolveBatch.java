package chord.core.replication.leader.register;

import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Intent;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.leader.quorum.LedRange;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Requests to apply or drop an intent that wait side by side in one key's queue. A key has at most
 * one intent, so one read and one write answer them all. Each aborted attempt leaves such a
 * request, and with a round for each they could keep the key from its clients long after a fault.
 */
final class ResolveBatch implements KeyQueues.Operation {
  private record Request(Attempt attempt, boolean committed, Consumer<Message> reply) {}

  private final Key key;
  private final KnownIntents intents;
  private final Registers registers;
  private final List<Request> requests = new ArrayList<>(1);

  /** The attempt whose intent was on the key, if one of the requests names it. */
  private @Nullable Attempt found;

  ResolveBatch(Key key, KnownIntents intents, Registers registers) {
    this.key = key;
    this.intents = intents;
    this.registers = registers;
  }

  /** The reply is {@code Written}, {@code NotFound} if the intent was gone, or a failure. */
  void add(Attempt attempt, boolean committed, Consumer<Message> reply) {
    requests.add(new Request(attempt, committed, reply));
  }

  @Override
  public void run(@Nullable LedRange led, Runnable unlock) {
    registers
        .handing(key, this::answer, locked -> locked.recallAny(record -> onRead(locked, record)))
        .run(led, unlock);
  }

  private void onRead(LockedKey locked, @Nullable KeyRecord record) {
    Intent intent = record == null ? null : record.intent();
    for (Request request : requests) {
      if (record != null && intent != null && intent.attempt().equals(request.attempt())) {
        resolve(locked, record, request);
        return;
      }
    }
    // A get may have cached the key, and then no quorum read has shown that the intent is gone.
    intents.established(key, record);
    locked.end(new CommandOutcome.NotFound());
  }

  private void resolve(LockedKey locked, KeyRecord record, Request request) {
    found = request.attempt();
    KnownIntents.Entry known = intents.on(key);
    KeyRecord resolved = record.resolved(request.committed()).restamped(locked.nextStamp());
    locked.send(
        resolved,
        () -> {
          locked.end(new CommandOutcome.Written(resolved.version()));
          if (request.committed() && known != null && known.attempt.equals(request.attempt())) {
            known.onCommit.run();
          }
        });
  }

  private void answer(Message outcome) {
    for (Request request : requests) {
      boolean wasGone =
          outcome instanceof CommandOutcome.Written && !request.attempt().equals(found);
      request.reply().accept(wasGone ? new CommandOutcome.NotFound() : outcome);
    }
  }
}

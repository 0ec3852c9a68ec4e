package chord.core.replication.leader.register;

import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.replication.Claim;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.leader.quorum.LedRange;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A layer's place in a key's queue, which it leaves while the key has an intent. */
final class LockRequest implements KeyQueues.Operation {
  private final Key key;
  private final @Nullable Claim claim;
  private final Scheduler scheduler;
  private final KnownIntents intents;
  private final Consumer<Message> reply;
  private final KeyQueues.Operation work;
  private final long arrived;

  /** With a claim, the work will add an intent, and waits only so long for another to go. */
  LockRequest(
      Key key,
      @Nullable Claim claim,
      Scheduler scheduler,
      KnownIntents intents,
      Consumer<Message> reply,
      KeyQueues.Operation work) {
    this.key = key;
    this.claim = claim;
    this.scheduler = scheduler;
    this.intents = intents;
    this.reply = reply;
    this.work = work;
    this.arrived = scheduler.nanoTime();
  }

  @Override
  public void run(@Nullable LedRange led, Runnable unlock) {
    if (led == null || intents.on(key) == null) {
      work.run(led, unlock);
      return;
    }
    if (claim == null) {
      intents.await(key, new KnownIntents.Waiter(this, arrived, false, reply));
    } else if (scheduler.nanoTime() - arrived < claim.patience().toNanos()) {
      intents.await(
          key, new KnownIntents.Waiter(this, arrived - claim.age().toNanos(), true, reply));
    } else {
      reply.accept(new CommandOutcome.Conflict());
    }
    unlock.run();
  }
}

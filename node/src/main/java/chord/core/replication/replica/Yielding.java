package chord.core.replication.replica;

import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.replication.OwnerMessage.Bounce;
import chord.core.replication.OwnerMessage.Yield;
import chord.core.replication.Pledge;
import chord.core.replication.ReplicaMessage.Probed;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Answers a probe, after asking the range's leaders to yield.
 *
 * <p>The replicas ask, rather than the would-be leader, so that a node which merely cannot reach a
 * healthy leader does not depose it.
 */
final class Yielding {
  private final Rpc rpc;
  private final Pledges pledges;
  private final Range range;
  private final Consumer<Message> reply;
  private @Nullable Peer rival;
  private int waiting = 1;

  Yielding(Rpc rpc, Pledges pledges, Range range, Consumer<Message> reply) {
    this.rpc = rpc;
    this.pledges = pledges;
    this.range = range;
    this.reply = reply;
  }

  void onBehalfOf(Peer candidate) {
    for (Run<Pledge> run : pledges.within(range)) {
      Peer leader = run.value().leader();
      if (!leader.is(candidate) && !rpc.contacts().isSilent(leader)) {
        waiting++;
        rpc.call(leader, new Yield(run.range()), answer -> onAnswer(leader, answer));
      }
    }
    countDown();
  }

  private void onAnswer(Peer leader, Message answer) {
    if (answer instanceof Bounce || answer == Failure.LATE) {
      rival = leader;
    }
    countDown();
  }

  private void countDown() {
    if (--waiting == 0) {
      reply.accept(new Probed(pledges.within(range), rival));
    }
  }
}

package chord.core.replication.replica;

import chord.core.id.Peer;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.replication.AcceptorState;
import chord.core.replication.Group;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.OwnerMessage.Yield;
import chord.core.replication.ReplicaMessage.Probe;
import chord.core.replication.ReplicaMessage.Probed;
import chord.core.rpc.AllOf;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Raft's PreVote: asks the range's leaders to yield, and names one that will not. The replicas ask,
 * so that a candidate which merely cannot reach a healthy leader does not depose it.
 */
final class PreVote {
  private final Rpc rpc;
  private final AcceptorStates acceptorStates;

  PreVote(Rpc rpc, AcceptorStates acceptorStates) {
    this.rpc = rpc;
    this.acceptorStates = acceptorStates;
  }

  void onProbe(Peer candidate, Probe probe, Consumer<Message> reply) {
    List<Run<AcceptorState>> ledByOthers =
        acceptorStates.within(probe.range()).stream()
            .filter(run -> !run.value().leader().is(candidate) && !hasLeft(run.value().group()))
            .filter(run -> !rpc.failureDetector().isSilent(run.value().leader()))
            .toList();
    Deque<Peer> rivals = new ArrayDeque<>();
    AllOf.Step<Run<AcceptorState>> askToYield =
        (run, yielded, failed) -> {
          Peer leader = run.value().leader();
          Consumer<Message> refused =
              answer -> {
                if (answer instanceof NotLeader || answer == Failure.LATE) {
                  rivals.add(leader);
                }
                failed.run();
              };
          rpc.call(leader, new Yield(run.range()), ack -> yielded.run(), refused);
        };
    Runnable answer =
        () -> reply.accept(new Probed(acceptorStates.within(probe.range()), rivals.peekLast()));
    AllOf.run(ledByOthers, askToYield, answer, answer);
  }

  /**
   * A former member only sends the candidate on to the newer group. Nobody warns it of a silent
   * leader, so asking would hold the takeover up for a whole timeout.
   */
  private boolean hasLeft(@Nullable Group group) {
    return group != null && !group.includes(rpc.self());
  }
}

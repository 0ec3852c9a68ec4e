package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.replication.Group;
import chord.core.replication.Invariants;
import chord.core.replication.NodeStatus;
import chord.core.replication.ReplicaMessage.Clear;
import chord.core.replication.ReplicaMessage.Present;
import chord.core.replication.ReplicaMessage.RollCall;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.reconfig.Placement.Readiness;
import chord.core.rpc.FailureDetector;
import chord.core.rpc.Rpc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rule 11: adds, removes or swaps one member of a group by joint consensus, while clients are
 * served. It clears the newcomer, installs the joint group, copies the records, installs the new
 * group, and releases the former member. Given a joint group, it copies again from the start, or
 * abandons the move.
 */
public final class Move implements MaintenanceScheduler.Task {
  private final LedRange led;
  private final List<Peer> wanted;
  private final int replicas;
  private final Rpc rpc;
  private final Rounds rounds;
  private final RangeCopy copy;
  private final MemberHealth health;
  private final Events events;
  private final Settings settings;

  public Move(
      LedRange led,
      List<Peer> wanted,
      Rpc rpc,
      Rounds rounds,
      RangeCopy copy,
      MemberHealth health,
      Events events,
      Settings settings) {
    this.led = led;
    this.wanted = wanted;
    this.replicas = rpc.replicas().get();
    this.rpc = rpc;
    this.rounds = rounds;
    this.copy = copy;
    this.health = health;
    this.events = events;
    this.settings = settings;
  }

  /** Whether a move could start, if every node that is not silent gave the most helpful answer. */
  @Override
  public boolean isDue() {
    Function<Peer, Present> best =
        peer ->
            new Present(
                peer.isAmong(wanted) ? NodeStatus.ACTIVE : NodeStatus.LEAVING, false, replicas);
    return led.group().isJoint() || plan(peer -> state(peer, best.apply(peer))).isPresent();
  }

  /** Asks the present and the wanted members for their status, and then decides. */
  @Override
  public void start(Runnable succeeded, Runnable failed) {
    List<Peer> called = new ArrayList<>(led.group().members());
    called.addAll(Group.without(wanted, called));
    called.removeIf(rpc.failureDetector()::isSilent);
    rounds.ask(
        QuorumTracker.all(called),
        new RollCall(),
        tracker -> {
          Map<NodeId, Present> answers = new HashMap<>();
          tracker.forEach((peer, answer) -> answers.put(peer.id(), answer));
          tracker.forEach((peer, answer) -> health.noteFull(peer, answer.full()));
          boolean agreed = answers.values().stream().allMatch(its -> its.replicas() == replicas);
          decide(peer -> state(peer, answers.get(peer.id())), agreed, succeeded, failed);
        });
  }

  /**
   * Changes the size of a group only if all have {@code agreed} on the number of copies. Otherwise
   * a leader that has missed a change could undo it.
   */
  private void decide(
      Function<Peer, Readiness> state, boolean agreed, Runnable then, Runnable failed) {
    Group group = led.group();
    List<Peer> leaving =
        group.old().stream().filter(peer -> state.apply(peer) == Readiness.LEAVING).toList();
    if (!group.isJoint()) {
      plan(state)
          .filter(next -> agreed || next.size() == group.old().size())
          .ifPresentOrElse(next -> begin(next, leaving, then, failed), failed);
    } else if (Placement.isViable(group.next(), group.old(), state)) {
      copy(new RangeCopy.Job(led, /* isNewTerm= */ false, leaving), then, failed);
    } else {
      conclude(led, group.old(), Event.ABANDONED_MOVE, failed, failed);
    }
  }

  private void begin(List<Peer> next, List<Peer> leaving, Runnable then, Runnable failed) {
    List<Peer> old = led.group().old();
    List<Peer> added = Group.without(next, old);
    Invariants.check(
        added.size() <= 1 && Group.without(old, next).size() <= 1, "rule 11: one member at a time");
    Consumer<LedRange> copy =
        joint -> copy(new RangeCopy.Job(joint, /* isNewTerm= */ true, leaving), then, failed);
    Runnable goJoint = () -> rounds.reconfigure(led, old, next, copy, failed);
    rounds.tell(added, new Clear(led.range(), led.group()), goJoint, failed);
  }

  private void copy(RangeCopy.Job job, Runnable then, Runnable failed) {
    LedRange joint = job.joint();
    Invariants.check(joint.group().isJoint(), "rule 11: records move under a joint group");
    Consumer<RepairByMove> conclude =
        repair -> {
          Runnable moved =
              () -> {
                repair.clearMarks();
                then.run();
              };
          conclude(joint, joint.group().next(), Event.MOVE, moved, failed);
        };
    copy.all(job, conclude, failed);
  }

  /** Ends the joint group, and only once that has its quorum releases whoever is left out. */
  private void conclude(
      LedRange joint, List<Peer> members, Event event, Runnable then, Runnable failed) {
    Consumer<LedRange> release =
        stable -> {
          events.report(event, stable);
          Group.without(joint.group().members(), members)
              .forEach(peer -> rounds.release(stable, peer));
          then.run();
        };
    rounds.reconfigure(joint, members, List.of(), release, failed);
  }

  private Optional<List<Peer>> plan(Function<Peer, Readiness> state) {
    // A member may have restarted in another zone since the group was installed.
    return Placement.next(
        health.freshest(led.group().old()), health.freshest(wanted), replicas, state);
  }

  private Readiness state(Peer peer, @Nullable Present answer) {
    FailureDetector detector = rpc.failureDetector();
    if (rpc.recoveries().isBanned(peer)) {
      return Readiness.LOST;
    } else if (detector.hasBeenSilentFor(peer, settings.repairAfter())) {
      return Readiness.GONE;
    } else if (answer == null || detector.isSilent(peer)) {
      return Readiness.AWAY;
    } else if (answer.full() && answer.status() == NodeStatus.ACTIVE) {
      return Readiness.FULL;
    }
    return switch (answer.status()) {
      case JOINING, STOPPING -> Readiness.AWAY;
      case LEAVING -> Readiness.LEAVING;
      case ACTIVE ->
          detector.wasSilentWithin(peer, settings.probeTimeout().multipliedBy(2))
              ? Readiness.JUST_BACK
              : Readiness.ACTIVE;
    };
  }
}

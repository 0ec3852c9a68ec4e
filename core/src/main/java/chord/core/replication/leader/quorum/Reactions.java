package chord.core.replication.leader.quorum;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.replication.leader.quorum.RepairBacklog.Need;
import chord.core.rpc.AllOf;
import chord.core.rpc.Rpc;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a leader does about the members that do not accept a round in time. It sends the install to
 * one that has missed it, marks for repair what one has failed to store, and keeps track of the
 * changes that its own replica has yet to acknowledge.
 */
final class Reactions {
  /** What a round is about: the records at a point, or with no point all of the led range. */
  record Subject(LedRange led, @Nullable Point point) {}

  private final Rounds rounds;
  private final Rpc rpc;
  private final Leadership leadership;
  private final RepairBacklog backlog;

  /** For each point, the changes whose rounds have ended, but which the own replica still lacks. */
  private final Map<Point, Integer> ownReplicaAwaits = new HashMap<>();

  Reactions(Rounds rounds, Rpc rpc, Leadership leadership, RepairBacklog backlog) {
    this.rounds = rounds;
    this.rpc = rpc;
    this.leadership = leadership;
    this.backlog = backlog;
  }

  /** For a round that changes no record. With no subject, it rests on no term either. */
  Round.Listener toRead(List<Subject> subjects) {
    return new OfRound(subjects, false, null);
  }

  /** For a round that changes records or installs a group. */
  Round.Listener toChange(Subject subject) {
    return new OfRound(List.of(subject), true, null);
  }

  /**
   * For a round that several writes share.
   *
   * @param split is called at a refusal. If it returns true, it has started a round for each
   *     subject, and from then on those look after the members that refuse or miss them
   */
  Round.Listener toShare(List<Subject> subjects, BooleanSupplier split) {
    return new OfRound(subjects, true, split);
  }

  /** Whether a change at the point has ended, and this node's replica may still lack it. */
  boolean isOwnReplicaAwaited(Point point) {
    return ownReplicaAwaits.containsKey(point);
  }

  private final class OfRound implements Round.Listener {
    private final List<Subject> subjects;
    private final boolean changes;

    /** Null unless several writes share the round. */
    private final @Nullable BooleanSupplier split;

    private boolean isSplit;
    private boolean awaitsOwnReplica;

    OfRound(List<Subject> subjects, boolean changes, @Nullable BooleanSupplier split) {
      this.subjects = subjects;
      this.changes = changes;
      this.split = split;
    }

    /** A member that has only missed an install is sent it, since it already has its quorum. */
    @Override
    public void onRefused(Peer peer, Refused refusal, Runnable retry, Runnable giveUp) {
      rounds.learn(refusal.acceptorStates());
      isSplit = isSplit || (split != null && split.getAsBoolean());
      List<Install> installs = isSplit ? List.of() : installsIfStillLed();
      if (installs.isEmpty()) {
        giveUp.run();
      } else {
        AllOf.Step<Install> send =
            (install, then, failed) -> rounds.tell(List.of(peer), install, then, failed);
        AllOf.run(installs, send, retry, giveUp);
      }
    }

    /** None unless every record's range is still led at the round's term. */
    private List<Install> installsIfStillLed() {
      Set<Install> installs = new LinkedHashSet<>();
      for (Subject subject : subjects) {
        LedRange now = subject.point() == null ? null : leadership.at(subject.point());
        if (now == null || !now.term().equals(subject.led().term())) {
          return List.of();
        }
        installs.add(new Install(now.range(), now.group()));
      }
      return List.copyOf(installs);
    }

    @Override
    public void onMissed(Peer peer) {
      if (changes && !isSplit) {
        Need need = rpc.failureDetector().isSilent(peer) ? Need.ABSENCE : Need.LAG;
        for (Subject subject : subjects) {
          Range led = subject.led().range();
          backlog.note(need, subject.point() == null ? led : Range.of(subject.point()), led);
        }
      }
      stopAwaiting(peer);
    }

    @Override
    public void onEnded(List<Peer> pending) {
      if (changes && rpc.self().isAmong(pending)) {
        awaitsOwnReplica = true;
        countAwaited(1);
      }
    }

    @Override
    public void onAcceptedLate(Peer peer) {
      stopAwaiting(peer);
    }

    private void stopAwaiting(Peer peer) {
      if (awaitsOwnReplica && peer.is(rpc.self())) {
        awaitsOwnReplica = false;
        countAwaited(-1);
      }
    }

    private void countAwaited(int change) {
      for (Subject subject : subjects) {
        if (subject.point() != null) {
          ownReplicaAwaits.merge(subject.point(), change, (a, b) -> a + b == 0 ? null : a + b);
        }
      }
    }
  }
}

package chord.core.replication.leader;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.replication.Group;
import chord.core.replication.ReplicaMessage.Clear;
import chord.core.replication.ReplicaMessage.Present;
import chord.core.replication.ReplicaMessage.RollCall;
import chord.core.replication.Standing;
import chord.core.replication.leader.Placement.Look;
import chord.core.rpc.Contacts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds, removes or swaps one member of a piece's group while clients are served (rule 11): clear,
 * joint, sweep, install, release. Given a joint group, it sweeps again from the start or abandons.
 */
final class Move {
  private final Context context;
  private final KeyQueues keys;
  private final Piece piece;
  private final List<Peer> wanted;

  Move(Context context, KeyQueues keys, Piece piece, List<Peer> wanted) {
    this.context = context;
    this.keys = keys;
    this.piece = piece;
    this.wanted = wanted;
  }

  /** Whether a move could start, if every node that is not silent gave the most helpful answer. */
  boolean isPossible() {
    return piece.group().isJoint()
        || plan(
                peer ->
                    look(
                        peer,
                        new Present(
                            peer.isAmong(wanted) ? Standing.ACTIVE : Standing.LEAVING, false)))
            != null;
  }

  /** Tells {@code done} whether the group changed for the better. */
  void start(Consumer<Boolean> done) {
    List<Peer> everyone = new ArrayList<>(piece.group().members());
    wanted.stream().filter(peer -> !peer.isAmong(everyone)).toList().forEach(everyone::add);
    List<Peer> called = context.answering(everyone);
    context
        .rounds()
        .ask(
            new Tally(called, Rounds.all(called)),
            new RollCall(),
            Present.class,
            tally -> {
              Map<NodeId, Present> answers = new HashMap<>();
              tally.forEach(
                  Present.class,
                  (peer, reply) -> {
                    answers.put(peer.id(), reply);
                    context.room().note(peer, reply.full());
                  });
              decide(peer -> look(peer, answers.get(peer.id())), done);
            });
  }

  private void decide(Function<Peer, Look> look, Consumer<Boolean> done) {
    Group group = piece.group();
    if (!group.isJoint()) {
      List<Peer> next = plan(look);
      if (next == null) {
        done.accept(false);
      } else {
        clear(next, done);
      }
    } else if (Placement.isViable(group.next(), group.old(), look)) {
      sweep(piece, done);
    } else {
      conclude(piece, group.old(), Event.ABANDONED_MOVE, installed -> done.accept(false));
    }
  }

  private void clear(List<Peer> next, Consumer<Boolean> done) {
    List<Peer> newcomer = next.stream().filter(peer -> !piece.group().includes(peer)).toList();
    if (newcomer.isEmpty()) {
      goJoint(next, done);
      return;
    }
    context
        .rounds()
        .tell(
            newcomer,
            new Clear(piece.range(), piece.group()),
            cleared -> {
              if (cleared) {
                goJoint(next, done);
              } else {
                done.accept(false);
              }
            });
  }

  private void goJoint(List<Peer> next, Consumer<Boolean> done) {
    context
        .installs()
        .change(
            piece,
            piece.group().old(),
            next,
            joint -> {
              if (joint == null) {
                done.accept(false);
              } else {
                sweep(joint, done);
              }
            });
  }

  private void sweep(Piece joint, Consumer<Boolean> done) {
    new Sweep(context, keys, joint, joint.group().newcomers())
        .all(
            swept -> {
              if (swept) {
                conclude(joint, joint.group().next(), Event.MOVE, done);
              } else {
                done.accept(false);
              }
            });
  }

  /** Ends the joint group, and only once that has its quorum releases whoever is left out. */
  private void conclude(Piece joint, List<Peer> members, Event event, Consumer<Boolean> done) {
    context
        .installs()
        .change(
            joint,
            members,
            List.of(),
            stable -> {
              if (stable != null) {
                context.report(event, stable);
                joint.group().members().stream()
                    .filter(member -> !member.isAmong(members))
                    .forEach(former -> context.rounds().release(stable, former));
              }
              done.accept(stable != null);
            });
  }

  private @Nullable List<Peer> plan(Function<Peer, Look> look) {
    return Placement.next(piece.group().old(), wanted, context.rpc().charter().replicas(), look);
  }

  private Look look(Peer peer, @Nullable Present answer) {
    Contacts contacts = context.rpc().contacts();
    if (contacts.isBarred(peer)) {
      return Look.LOST;
    }
    if (contacts.hasBeenSilentFor(peer, context.settings().repairAfter())) {
      return Look.GONE;
    }
    if (answer == null || contacts.isSilent(peer)) {
      return Look.AWAY;
    }
    if (answer.full() && answer.standing() == Standing.ACTIVE) {
      return Look.FULL;
    }
    return switch (answer.standing()) {
      case JOINING, STOPPING -> Look.AWAY;
      case LEAVING -> Look.LEAVING;
      case ACTIVE ->
          contacts.wasSilentWithin(peer, context.settings().probeTimeout().multipliedBy(2))
              ? Look.JUST_BACK
              : Look.ACTIVE;
    };
  }
}

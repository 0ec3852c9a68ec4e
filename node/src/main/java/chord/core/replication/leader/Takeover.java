package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Event;
import chord.core.replication.Ballot;
import chord.core.replication.Group;
import chord.core.replication.OwnerMessage.Bounce;
import chord.core.replication.Pledge;
import chord.core.replication.ReplicaMessage.Prepare;
import chord.core.replication.ReplicaMessage.Probe;
import chord.core.replication.ReplicaMessage.Probed;
import chord.core.replication.ReplicaMessage.Promised;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to lead a range: probe, gather promises, reinstall (rules 5 and 6). No data moves.
 *
 * <p>A reply that names a newer group with other members ends the attempt, and the steward starts
 * again from that group, for whichever part of the range it covers. A newer group with the same
 * members needs no new start: the same nodes would be asked, and would answer the same.
 */
final class Takeover {
  private final Context context;
  private final Range range;
  private final Group group;
  private final Predicate<Range> stillWanted;
  private final Consumer<@Nullable Bounce> done;

  /** Tells {@code done} what stood in the way; null if nothing did, or there is a newer group. */
  Takeover(
      Context context,
      Run<Group> start,
      Predicate<Range> stillWanted,
      Consumer<@Nullable Bounce> done) {
    this.context = context;
    this.range = start.range();
    this.group = start.value();
    this.stillWanted = stillWanted;
    this.done = done;
  }

  /** Promises would depose a leader, so first see that there is a quorum and no live leader. */
  void start() {
    context.rounds().ask(quorum(), new Probe(range), Probed.class, this::onProbed);
  }

  private void onProbed(Tally tally) {
    List<Peer> rivals = new ArrayList<>();
    tally.forEach(
        Probed.class,
        (peer, reply) -> {
          context.hearsay().learn(reply.pledges());
          if (reply.rival() != null) {
            rivals.add(reply.rival());
          }
        });
    if (isOutdated()) {
      done.accept(null);
    } else if (!tally.isReached() || isVoid()) {
      done.accept(obstacle());
    } else if (!rivals.isEmpty()) {
      done.accept(new Bounce(rivals.get(0), List.of()));
    } else if (stillWanted.test(range)) {
      context.gate().hold(range, this::prepare);
    } else {
      done.accept(null);
    }
  }

  private void prepare(Runnable letGo) {
    Consumer<@Nullable Bounce> end =
        obstacle -> {
          letGo.run();
          done.accept(obstacle);
        };
    context.leadership().drop(range);
    Ballot ballot = context.hearsay().nextBallot(context.ports().random());
    context
        .rounds()
        .ask(
            quorum(),
            new Prepare(range, ballot),
            Promised.class,
            tally -> onPromised(ballot, tally, end));
  }

  private void onPromised(Ballot ballot, Tally tally, Consumer<@Nullable Bounce> end) {
    List<Run<Pledge>> told = new ArrayList<>();
    tally.forEach(Promised.class, (peer, reply) -> told.addAll(reply.pledges()));
    context.hearsay().learn(told);
    if (isOutdated()) {
      end.accept(null);
    } else if (!tally.isReached() || isOvertaken(ballot) || isVoid()) {
      end.accept(obstacle());
    } else {
      reinstall(new Tenure(ballot, context.settings().sequenceLimit()), end);
    }
  }

  private void reinstall(Tenure tenure, Consumer<@Nullable Bounce> end) {
    Group own = new Group(tenure.nextTerm(), freshest(group.old()), freshest(group.next()));
    Piece piece = new Piece(range, tenure, own);
    context
        .rounds()
        .install(
            piece,
            reached -> {
              boolean installed = reached && !context.isVoid(range, own);
              if (installed) {
                context.leadership().take(piece);
                context.hearsay().learn(range, own);
                // The last leader's notes on who lags, and on tombstones, went with it.
                context.backlog().note(Backlog.Need.LAG, range, range);
                context.report(own.isJoint() ? Event.JOINT_TAKEOVER : Event.TAKEOVER, piece);
              }
              end.accept(installed ? null : obstacle());
            });
  }

  private boolean isOutdated() {
    List<Run<Group>> newest = context.hearsay().byMembers(range);
    boolean current =
        newest.size() == 1
            && newest.get(0).range().equals(range)
            && newest.get(0).value().hasSameMembers(group);
    if (!current) {
      context.report(Event.CHASE, range);
    }
    return !current;
  }

  /** A group from a ballot as high as this one cannot be reinstalled under it. */
  private boolean isOvertaken(Ballot ballot) {
    return context.hearsay().within(range).stream()
        .anyMatch(run -> run.value().term().ballot().excludes(ballot));
  }

  /** A new ballot must not revive a group that a recovery has replaced, or is about to. */
  private boolean isVoid() {
    return context.hearsay().within(range).stream()
        .anyMatch(run -> context.isVoid(run.range(), run.value()));
  }

  private Tally quorum() {
    return new Tally(group.members(), group::isQuorum);
  }

  private Bounce obstacle() {
    return new Bounce(null, context.missing(group));
  }

  private List<Peer> freshest(List<Peer> peers) {
    return peers.stream().map(context.rpc().contacts()::freshest).toList();
  }
}

package chord.core.replication.leader.reconfig;

import static chord.core.replication.leader.quorum.QuorumTracker.quorum;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.replication.Ballot;
import chord.core.replication.Group;
import chord.core.replication.Invariants;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.ReplicaMessage.Prepare;
import chord.core.replication.ReplicaMessage.Probe;
import chord.core.replication.ReplicaMessage.Probed;
import chord.core.replication.ReplicaMessage.Promised;
import chord.core.replication.leader.quorum.KnownGroups;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.RangeLock;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.quorum.WonBallot;
import chord.core.replication.leader.register.KnownIntents;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One attempt to lead a range: a pre-vote, and then Paxos's two phases. No data moves.
 *
 * <p>Rule 5: prepare. A quorum of the newest group must promise a new ballot. A reply that names a
 * newer group with other members ends the attempt, and the reconciler starts again from that group,
 * for whichever part of the range it covers. A newer group with the same members needs no new
 * start: the same nodes would be asked.
 *
 * <p>Rule 6: reinstall. The same members are installed under a term of that ballot, and only then
 * is the range served.
 */
public final class Takeover {
  /** How an attempt ended. */
  sealed interface Result {}

  /** The endings that need no backoff. */
  enum Ended implements Result {
    WON,
    /** There is a newer group to start from. */
    OUTDATED,
    /** The ring has given the range to another node meanwhile. */
    UNWANTED
  }

  /** A rival still leads, or no quorum agreed. Requests get this answer until the next attempt. */
  record Blocked(NotLeader answer) implements Result {}

  private final Range range;
  private final Group group;
  private final Rounds rounds;
  private final RangeLock rangeLock;
  private final Leadership leadership;
  private final KnownGroups knownGroups;
  private final RepairBacklog backlog;
  private final KnownIntents intents;
  private final MemberHealth health;
  private final Ports ports;
  private final Settings settings;

  public Takeover(
      Run<Group> start,
      Rounds rounds,
      RangeLock rangeLock,
      Leadership leadership,
      KnownGroups knownGroups,
      RepairBacklog backlog,
      KnownIntents intents,
      MemberHealth health,
      Ports ports,
      Settings settings) {
    this.range = start.range();
    this.group = start.value();
    this.rounds = rounds;
    this.rangeLock = rangeLock;
    this.leadership = leadership;
    this.knownGroups = knownGroups;
    this.backlog = backlog;
    this.intents = intents;
    this.health = health;
    this.ports = ports;
    this.settings = settings;
  }

  /** Promises would depose a leader, so first see that there is a quorum and no live leader. */
  void start(Predicate<Range> stillWanted, Consumer<Result> done) {
    rounds.ask(quorum(group), new Probe(range), tracker -> onProbed(tracker, stillWanted, done));
  }

  private void onProbed(
      QuorumTracker<Probed> tracker, Predicate<Range> stillWanted, Consumer<Result> done) {
    tracker.replies().forEach(reply -> knownGroups.learn(reply.acceptorStates()));
    Optional<Peer> rival =
        tracker.replies().stream().flatMap(reply -> Stream.ofNullable(reply.rival())).findFirst();
    if (isOutdated()) {
      done.accept(Ended.OUTDATED);
    } else if (!tracker.isReached() || isVoid()) {
      done.accept(blocked());
    } else if (rival.isPresent()) {
      done.accept(new Blocked(new NotLeader(rival.get(), List.of())));
    } else if (stillWanted.test(range)) {
      rangeLock.hold(
          range,
          unlock ->
              prepare(
                  result -> {
                    unlock.run();
                    done.accept(result);
                  }));
    } else {
      done.accept(Ended.UNWANTED);
    }
  }

  private void prepare(Consumer<Result> done) {
    leadership.drop(range);
    Ballot ballot = knownGroups.nextBallot(ports.random());
    Invariants.check(
        ballot.isAboveOrLast(group.term().ballot().number()),
        "rule 5: a ballot is above those heard of");
    rounds.ask(
        quorum(group), new Prepare(range, ballot), tracker -> onPromised(ballot, tracker, done));
  }

  private void onPromised(Ballot ballot, QuorumTracker<Promised> tracker, Consumer<Result> done) {
    tracker.replies().forEach(reply -> knownGroups.learn(reply.acceptorStates()));
    if (isOutdated()) {
      done.accept(Ended.OUTDATED);
    } else if (!tracker.isReached() || isOvertaken(ballot) || isVoid()) {
      done.accept(blocked());
    } else {
      reinstall(new WonBallot(ballot, settings.sequenceLimit()), tracker, done);
    }
  }

  private void reinstall(WonBallot won, QuorumTracker<Promised> promises, Consumer<Result> done) {
    Group own =
        new Group(won.nextTerm(), health.freshest(group.old()), health.freshest(group.next()));
    Invariants.check(
        own.hasSameMembers(group) && own.isQuorum(promises.accepted()),
        "rule 6: the group that promised is reinstalled");
    LedRange led = new LedRange(range, won, own);
    boolean mayHoldIntents = promises.replies().stream().anyMatch(Promised::mayHoldIntents);
    rounds.install(
        led, () -> done.accept(serve(led, mayHoldIntents)), () -> done.accept(blocked()));
  }

  private Result serve(LedRange led, boolean mayHoldIntents) {
    if (knownGroups.isVoid(range, led.group())) {
      return blocked();
    }
    intents.onTakeover(led, mayHoldIntents);
    // The last leader's notes on who lags, and on tombstones, went with it.
    backlog.note(RepairBacklog.Need.LAG, range, range);
    leadership.take(led);
    knownGroups.learn(range, led.group());
    ports.events().report(led.group().isJoint() ? Event.JOINT_TAKEOVER : Event.TAKEOVER, led);
    return Ended.WON;
  }

  private boolean isOutdated() {
    List<Run<Group>> newest = knownGroups.byMembers(range);
    boolean current =
        newest.size() == 1
            && newest.get(0).range().equals(range)
            && newest.get(0).value().hasSameMembers(group);
    if (!current) {
      ports.events().report(Event.CHASE, range);
    }
    return !current;
  }

  /** A group from a ballot as high as this one cannot be reinstalled under it. */
  private boolean isOvertaken(Ballot ballot) {
    return knownGroups.within(range).stream()
        .anyMatch(run -> run.value().term().ballot().excludes(ballot));
  }

  /** A new ballot must not revive a group that a recovery has replaced, or is about to. */
  private boolean isVoid() {
    return knownGroups.within(range).stream()
        .anyMatch(run -> knownGroups.isVoid(run.range(), run.value()));
  }

  private Blocked blocked() {
    return new Blocked(health.notLeader(group));
  }
}

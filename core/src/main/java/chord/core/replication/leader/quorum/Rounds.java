package chord.core.replication.leader.quorum;

import static chord.core.replication.leader.quorum.QuorumTracker.ifReached;
import static chord.core.replication.leader.quorum.QuorumTracker.quorum;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.RangeMap.Run;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Request;
import chord.core.replication.AcceptorState;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Release;
import chord.core.replication.leader.quorum.Reactions.Subject;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Starts the quorum rounds that read, write and install, and gives a range up when a replica has
 * promised it to a higher ballot. {@link Reactions} deals with the members that refuse or miss one.
 */
public final class Rounds {
  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final Leadership leadership;
  private final RangeLock rangeLock;
  private final KnownGroups knownGroups;
  private final RepairBacklog backlog;
  private final WriteBatcher batcher;
  private final Reactions reactions;

  public Rounds(
      Rpc rpc,
      Ports ports,
      Settings settings,
      Leadership leadership,
      RangeLock rangeLock,
      KnownGroups knownGroups,
      RepairBacklog backlog) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.leadership = leadership;
    this.rangeLock = rangeLock;
    this.knownGroups = knownGroups;
    this.backlog = backlog;
    this.batcher = new WriteBatcher(rpc, ports.scheduler(), settings);
    this.reactions = new Reactions(this, rpc, leadership, backlog);
  }

  /** A round that does not rest on any term of this leader's. */
  public <R extends Message> void ask(
      QuorumTracker<R> tracker, Request<R> request, Consumer<QuorumTracker<R>> done) {
    askEach(tracker, peer -> request, done);
  }

  /** Like {@link #ask}, with a request of its own for each peer. */
  public <R extends Message> void askEach(
      QuorumTracker<R> tracker,
      Function<Peer, Request<R>> request,
      Consumer<QuorumTracker<R>> done) {
    start(tracker, request, reactions.toRead(List.of()), done);
  }

  /** Like {@link #ask}, for peers that must all acknowledge. With none, it succeeds inline. */
  public void tell(List<Peer> peers, Request<Ack> request, Runnable then, Runnable failed) {
    if (peers.isEmpty()) {
      then.run();
    } else {
      ask(QuorumTracker.all(peers), request, ifReached(then, failed));
    }
  }

  /** A round that reads at the range's term, starting at the point. */
  public <R extends Message> void read(
      LedRange led,
      Point point,
      QuorumTracker<R> tracker,
      Function<Peer, Request<R>> request,
      Consumer<QuorumTracker<R>> done) {
    start(tracker, request, reactions.toRead(List.of(new Subject(led, point))), done);
  }

  /** A round that changes a record at the range's term. A member that misses it lags. */
  public void change(
      LedRange led,
      Key key,
      QuorumTracker<Ack> tracker,
      Request<Ack> request,
      Consumer<QuorumTracker<Ack>> done) {
    change(new Subject(led, key.point()), tracker, request, done);
  }

  void change(
      Subject subject,
      QuorumTracker<Ack> tracker,
      Request<Ack> request,
      Consumer<QuorumTracker<Ack>> done) {
    start(tracker, peer -> request, reactions.toChange(subject), done);
  }

  /**
   * A round that changes several records, each at its range's term. See {@link Reactions#toShare}.
   */
  void changeTogether(
      List<Subject> subjects,
      QuorumTracker<Ack> tracker,
      Request<Ack> request,
      BooleanSupplier split,
      Consumer<QuorumTracker<Ack>> done) {
    start(tracker, peer -> request, reactions.toShare(subjects, split), done);
  }

  /**
   * Rule 10: whether this node's replica has the present record of each key at the point that is
   * not locked. A takeover marks all its range as lagging. Once a pass or a move has cleared that,
   * every change is either acknowledged by the replica, awaited, or marked.
   */
  public boolean isOwnReplicaUpToDate(LedRange led, Point point) {
    return rpc.self().isAmong(led.group().old())
        && !reactions.isOwnReplicaAwaited(point)
        && !backlog.isLagging(point);
  }

  /** Succeeds if a quorum still serves the whole range at its term. */
  public void confirm(LedRange led, Runnable then, Runnable failed) {
    Confirm confirm = new Confirm(List.of(new Run<>(led.range(), led.term())));
    read(led, led.range().first(), quorum(led.group()), peer -> confirm, ifReached(then, failed));
  }

  /** Sends the group to all its members, and waits for a quorum. One that misses it lags. */
  public void install(LedRange led, Runnable then, Runnable failed) {
    Install install = new Install(led.range(), led.group());
    start(
        quorum(led.group()),
        peer -> install,
        reactions.toChange(new Subject(led, null)),
        ifReached(then, failed));
  }

  /**
   * Installs these members under a new term: Paxos's phase 2 again, under the ballot that has won.
   * It holds the {@link RangeLock} meanwhile, so that no key's round spans two terms. An install
   * that fails may have landed on some members, so the range is given up, and only a new takeover
   * can follow.
   *
   * <p>A newcomer gets the install before anyone else. So no group that the others could find ever
   * counts on a node that does not know it is a member, and that might leave for good.
   */
  public void reconfigure(
      LedRange led, List<Peer> old, List<Peer> next, Consumer<LedRange> then, Runnable failed) {
    Group group = new Group(led.wonBallot().nextTerm(), old, next);
    Runnable giveUp =
        () -> {
          leadership.drop(led);
          failed.run();
        };
    Runnable install =
        () -> rangeLock.hold(led.range(), unlock -> advance(led, group, unlock, then, failed));
    List<Peer> newcomers = Group.without(next, led.group().members());
    tell(newcomers, new Install(led.range(), group), install, giveUp);
  }

  /**
   * Installs the same members under a new term, on a quorum and then on all those named. Clients
   * wait only for the quorum.
   */
  public void renewTerm(
      LedRange led, List<Peer> including, Consumer<LedRange> then, Runnable failed) {
    Consumer<LedRange> tellAll =
        renewed -> {
          Install install = new Install(renewed.range(), renewed.group());
          tell(including, install, () -> then.accept(renewed), failed);
        };
    reconfigure(led, led.group().old(), led.group().next(), tellAll, failed);
  }

  /** Tells a former member to drop its records. If it misses this, its next report will show. */
  public void release(LedRange led, Peer former) {
    tell(List.of(former), new Release(led.range(), led.group()), () -> {}, () -> {});
  }

  /** Learns a replica's acceptor states, and gives up any range that it has promised to a rival. */
  public void learn(List<Run<AcceptorState>> acceptorStates) {
    knownGroups.learn(acceptorStates);
    for (Run<AcceptorState> run : acceptorStates) {
      for (LedRange led : leadership.overlapping(run.range())) {
        if (run.value().promise().excludes(led.term().ballot())) {
          ports.events().report(Event.DEPOSED, led);
          leadership.drop(led.range());
        }
      }
    }
  }

  private void advance(
      LedRange led, Group group, Runnable unlock, Consumer<LedRange> then, Runnable failed) {
    LedRange changed = new LedRange(led.range(), led.wonBallot(), group);
    Runnable installed =
        () -> {
          leadership.advance(led, group);
          knownGroups.learn(led.range(), group);
          unlock.run();
          then.accept(changed);
        };
    Runnable giveUp =
        () -> {
          leadership.drop(led);
          unlock.run();
          failed.run();
        };
    if (leadership.holds(led)) {
      install(changed, installed, giveUp);
    } else {
      giveUp.run();
    }
  }

  private <R extends Message> void start(
      QuorumTracker<R> tracker,
      Function<Peer, Request<R>> request,
      Round.Listener listener,
      Consumer<QuorumTracker<R>> done) {
    new Round<>(
            batcher, rpc.failureDetector(), ports.scheduler(), settings, listener, tracker, done)
        .start(request);
  }
}

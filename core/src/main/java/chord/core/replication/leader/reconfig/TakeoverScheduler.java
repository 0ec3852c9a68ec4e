package chord.core.replication.leader.reconfig;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.port.Ports;
import chord.core.replication.Group;
import chord.core.replication.OwnerMessage.AskGroups;
import chord.core.replication.OwnerMessage.Groups;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.leader.quorum.KnownGroups;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.rpc.Rpc;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** Runs this node's takeovers, one at a time for any point, and remembers what stopped them. */
public final class TakeoverScheduler {
  /** A node that has been asked for its groups of a range. */
  private record Question(NodeId node, Range range) {}

  private static final NotLeader NO_REASON = new NotLeader(null, List.of());

  private final Rpc rpc;
  private final KnownGroups knownGroups;
  private final MemberHealth health;
  private final Function<Run<Group>, Takeover> newTakeover;
  private final Predicate<Range> owned;
  private final Consumer<Range> replan;
  private final Backoff backoff;
  private final RangeMap<Boolean> running = new RangeMap<>();
  private final RangeMap<NotLeader> obstacles = new RangeMap<>();
  private final Set<Question> unanswered = new HashSet<>();

  public TakeoverScheduler(
      Rpc rpc,
      Ports ports,
      Settings settings,
      KnownGroups knownGroups,
      MemberHealth health,
      Function<Run<Group>, Takeover> newTakeover,
      Predicate<Range> owned,
      Consumer<Range> replan) {
    this.rpc = rpc;
    this.knownGroups = knownGroups;
    this.health = health;
    this.newTakeover = newTakeover;
    this.owned = owned;
    this.replan = replan;
    this.backoff = new Backoff(ports, settings, replan);
  }

  /** Starts to take the range over, each part from the newest group heard of for it. */
  public void takeOver(Range range, List<Peer> neighbours) {
    for (Range idle : running.gaps(range)) {
      for (Run<Group> start : knownGroups.byMembers(idle)) {
        if (!backoff.isWaiting(start.range())) {
          running.put(start.range(), true);
          newTakeover.apply(start).start(owned, result -> onEnd(start.range(), result, neighbours));
        }
      }
      // Only the founder ever makes a group up. A leader that knows of none asks, and waits.
      for (Range unknown : knownGroups.gaps(idle)) {
        if (!backoff.isWaiting(unknown)) {
          askAround(unknown, neighbours);
          backoff.fail(unknown);
        }
      }
    }
  }

  public boolean isBusyWith(Range range) {
    return !running.overlapping(range).isEmpty();
  }

  /** Why the point is not led from here, as far as is known. */
  public NotLeader notLeader(Point point) {
    return Objects.requireNonNullElse(obstacles.get(point), NO_REASON);
  }

  /** The members whose silence keeps some range from being taken over. */
  public List<Peer> missing() {
    return obstacles.runs().stream().flatMap(run -> run.value().missing().stream()).toList();
  }

  public void onBack(Peer peer) {
    for (Run<NotLeader> run : obstacles.runs()) {
      if (peer.isAmong(run.value().missing())) {
        backoff.cutShort(run.range());
        obstacles.remove(run.range());
      }
    }
  }

  /** The range has another group or another owner, so its past failures say nothing. */
  public void reset(Range range) {
    backoff.reset(range);
    obstacles.remove(range);
  }

  private void onEnd(Range range, Takeover.Result result, List<Peer> neighbours) {
    running.remove(range);
    if (result instanceof Takeover.Blocked blocked && owned.test(range)) {
      obstacles.put(range, blocked.answer());
      backoff.fail(range);
      if (blocked.answer().leader() == null) {
        // The group may be so old that its members have all gone.
        askAround(range, neighbours);
      }
    } else {
      reset(range);
    }
    replan.accept(range);
  }

  private void askAround(Range range, List<Peer> neighbours) {
    for (Peer peer : neighbours) {
      Question question = new Question(peer.id(), range);
      if (!peer.is(rpc.self()) && unanswered.add(question)) {
        rpc.call(
            peer,
            new AskGroups(range),
            known -> {
              unanswered.remove(question);
              learn(known);
            },
            failure -> unanswered.remove(question));
      }
    }
  }

  private void learn(Groups known) {
    known.groups().stream()
        .filter(run -> !health.isBannedFromQuorum(run.value()))
        .forEach(run -> knownGroups.learn(run.range(), run.value()));
  }
}

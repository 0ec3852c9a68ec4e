package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.placement.Spread;
import chord.core.port.Scheduler;
import chord.core.replication.Group;
import chord.core.replication.leader.quorum.KnownGroups;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.reconfig.Arrivals;
import chord.core.replication.leader.reconfig.MaintenanceScheduler;
import chord.core.replication.leader.reconfig.TakeoverScheduler;
import chord.core.replication.replica.AcceptorStates;
import chord.core.ring.Ring;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.VirtualNode;
import chord.core.rpc.FailureDetector;
import chord.core.rpc.Rpc;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The control loop that handles joins, leaves and crashes alike. It keeps making this true of each
 * of the node's arcs: I lead all of it, and its group is the nodes that {@link Spread} wants.
 *
 * <p>It keeps no plan between runs. When anything changes in an arc, it compares what is with what
 * should be, and starts whatever is not already running or backing off.
 */
final class Reconciler implements FailureDetector.Listener {
  /** An owned arc: its position, and the nodes from its owner on. */
  private record OwnedArc(Point position, List<Peer> nodes) {}

  private static final int KNOWN_GROUPS_LIMIT = 1024;

  private final Ring ring;
  private final AcceptorStates ownAcceptorStates;
  private final Rpc rpc;
  private final Scheduler scheduler;
  private final Settings settings;
  private final Leadership leadership;
  private final KnownGroups knownGroups;
  private final RepairBacklog backlog;
  private final MemberHealth health;
  private final TakeoverScheduler takeovers;
  private final MaintenanceScheduler maintenance;
  private final Arrivals arrivals;
  private final Set<Range> changed = new LinkedHashSet<>();
  private final Set<Peer> awaited = new LinkedHashSet<>();
  private RangeMap<OwnedArc> owned = new RangeMap<>();
  private boolean ringChanged;
  private boolean planning;
  private boolean waiting;

  Reconciler(
      Ring ring,
      AcceptorStates ownAcceptorStates,
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      Leadership leadership,
      KnownGroups knownGroups,
      RepairBacklog backlog,
      MemberHealth health,
      TakeoverScheduler takeovers,
      MaintenanceScheduler maintenance,
      Arrivals arrivals) {
    this.ring = ring;
    this.ownAcceptorStates = ownAcceptorStates;
    this.rpc = rpc;
    this.scheduler = scheduler;
    this.settings = settings;
    this.leadership = leadership;
    this.knownGroups = knownGroups;
    this.backlog = backlog;
    this.health = health;
    this.takeovers = takeovers;
    this.maintenance = maintenance;
    this.arrivals = arrivals;
    ring.addListener(this::onRingChange);
    rpc.replicas().addListener(this::onReplicasChange);
    rpc.failureDetector().addListener(this);
    rpc.recoveries().addListener((before, after) -> onRecovery());
  }

  /** Whether every point of the range is in one of this node's arcs. */
  boolean ownsAll(Range range) {
    return owned.gaps(range).isEmpty();
  }

  @Override
  public void onSilent(Peer peer) {
    if (!awaited.contains(peer)) {
      replan(Range.ALL);
    }
  }

  @Override
  public void onBack(Peer peer) {
    takeovers.onBack(peer);
    replan(Range.ALL);
  }

  /**
   * Forgets each group that the bans have left without a quorum. One that only lost nodes had
   * installed is in no acceptor state, so no recovery would replace it, and takeovers would wait on
   * it for ever. Any that a replica does hold is heard of again. Also stops leading under any group
   * that a rescue has made void.
   */
  private void onRecovery() {
    for (LedRange led : leadership.overlapping(Range.ALL)) {
      if (knownGroups.isVoid(led.range(), led.group())) {
        leadership.drop(led);
      }
    }
    for (Run<Group> run : knownGroups.within(Range.ALL)) {
      if (health.isBannedFromQuorum(run.value())) {
        knownGroups.forget(run.range());
        onNewMembers(run.range());
      }
    }
  }

  private void onReplicasChange() {
    maintenance.reset(Range.ALL);
    replan(Range.ALL);
  }

  private void onRingChange() {
    ringChanged = true;
    planSoon();
  }

  /** The newest known group of the range has other members than before. */
  void onNewMembers(Range range) {
    takeovers.reset(range);
    replan(range);
  }

  /** The range may have new work. */
  void replan(Range range) {
    changed.add(range);
    planSoon();
  }

  private void planSoon() {
    if (!planning) {
      planning = true;
      scheduler.execute(this::plan);
    }
  }

  private void plan() {
    if (ringChanged) {
      surveyArcs();
    }
    Map<Range, List<Peer>> arcs = new TreeMap<>(MaintenanceScheduler.WIDEST_FIRST);
    for (Range range : List.copyOf(changed)) {
      // A takeover may end after the ring has taken its range away.
      owned.gaps(range).forEach(leadership::drop);
      owned.overlapping(range).forEach(arc -> arcs.put(arc.range(), arc.value().nodes()));
    }
    changed.clear();
    planning = false;
    List<LedRange> ledRanges = new ArrayList<>();
    arcs.forEach(
        (arc, nodes) -> {
          lead(arc, nodes);
          for (LedRange led : leadership.overlapping(arc)) {
            if (!takeovers.isBusyWith(led.range())) {
              ledRanges.add(led);
              place(led, nodes);
            }
          }
        });
    ledRanges.forEach(maintenance::repair);
    maintenance.wakeNext();
    await(takeovers.missing());
  }

  /** Compares the arcs that the ring now gives this node with those that it had. */
  private void surveyArcs() {
    ringChanged = false;
    RangeMap<OwnedArc> before = owned;
    owned = new RangeMap<>();
    Set<NodeId> nodes = new HashSet<>();
    for (VirtualNode vnode : ring.vnodes()) {
      OwnedArc arc = new OwnedArc(vnode.position().point(), vnode.nodes());
      vnode.arc().ranges().forEach(range -> owned.put(range, arc));
      arc.nodes().forEach(node -> nodes.add(node.id()));
    }
    nodes.remove(rpc.self().id());
    arrivals.noteNodes(nodes);
    for (Run<OwnedArc> arc : before.runs()) {
      owned.gaps(arc.range()).forEach(this::resign);
    }
    for (Run<OwnedArc> arc : owned.runs()) {
      if (!arc.equals(before.runAt(arc.range().first()))) {
        changed.add(arc.range());
      }
    }
  }

  /** Rounds that are running finish undisturbed: the next leader's probe waits for them. */
  private void resign(Range range) {
    leadership.drop(range);
    backlog.forget(range);
    takeovers.reset(range);
    maintenance.reset(range);
    // Recent groups are kept, because the new owner will ask for them.
    if (knownGroups.size() > KNOWN_GROUPS_LIMIT) {
      owned.gaps(Range.ALL).forEach(knownGroups::forget);
    }
  }

  /**
   * Takes over what is not led, and merges neighbouring ranges that have the same members. While a
   * member is silent that waits: it would prolong the failover, and its return may part them again.
   */
  private void lead(Range arc, List<Peer> neighbours) {
    for (Range gap : leadership.gaps(arc)) {
      knownGroups.learn(ownAcceptorStates.within(gap));
      takeovers.takeOver(gap, neighbours);
    }
    List<LedRange> ledRanges = leadership.overlapping(arc);
    for (int i = 1; i < ledRanges.size(); i++) {
      LedRange left = ledRanges.get(i - 1);
      LedRange right = ledRanges.get(i);
      Range both = left.range().hull(right.range());
      if (left.range().last().next().equals(right.range().first())
          && !left.group().isJoint()
          && left.group().hasSameMembers(right.group())
          && health.silent(left.group().members()).isEmpty()
          && !maintenance.isBusyWith(both)
          && !takeovers.isBusyWith(both)) {
        takeovers.takeOver(both, neighbours);
      }
    }
  }

  /** Starts a move if the range is not on the nodes that it should be on. */
  private void place(LedRange led, List<Peer> neighbours) {
    List<Peer> wanted = Spread.wanted(neighbours.iterator(), rpc.replicas().get());
    Group group = led.group();
    boolean justRestarted = arrivals.areFirst() && rpc.self().generation() > 1;
    boolean waits = arrivals.areUnderWay() && (justRestarted || group.old().size() < wanted.size());
    if (group.isJoint() || (!waits && !Group.areSame(group.old(), wanted))) {
      maintenance.move(led, wanted, neighbours);
      await(health.silent(wanted));
      lookAgainLater();
    }
    await(health.silent(group.members()));
  }

  private void await(List<Peer> silent) {
    if (awaited.addAll(silent)) {
      lookAgainLater();
    }
  }

  /** No event says that a node has been silent for long enough, or is back, so this polls. */
  private void lookAgainLater() {
    if (!waiting) {
      waiting = true;
      scheduler.after(settings.probeTimeout(), this::lookAgain);
    }
  }

  private void lookAgain() {
    waiting = false;
    for (Peer peer : health.silent(List.copyOf(awaited))) {
      rpc.ping(peer);
      // It may be back at another address, which its first position will tell.
      ring.findSuccessor(Position.of(peer, 0).point(), LookupResult.Mode.ITERATIVE, result -> {});
    }
    awaited.clear();
    replan(Range.ALL);
  }
}

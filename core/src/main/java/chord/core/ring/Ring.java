package chord.core.ring;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.ring.lookup.Lookups;
import chord.core.ring.lookup.Router;
import chord.core.ring.maintenance.BootstrapPeers;
import chord.core.ring.maintenance.Join;
import chord.core.ring.maintenance.JoinLock;
import chord.core.ring.maintenance.PositionIndices;
import chord.core.ring.maintenance.Relays;
import chord.core.ring.routing.RingProbe;
import chord.core.ring.routing.RoutingTable;
import chord.core.ring.state.LookupPhase;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.Neighbours;
import chord.core.ring.state.RingMessage;
import chord.core.ring.state.RingMessage.Absent;
import chord.core.ring.state.RingMessage.AcquireJoinLock;
import chord.core.ring.state.RingMessage.AskArcs;
import chord.core.ring.state.RingMessage.AskFingers;
import chord.core.ring.state.RingMessage.AskPositions;
import chord.core.ring.state.RingMessage.Attach;
import chord.core.ring.state.RingMessage.Check;
import chord.core.ring.state.RingMessage.Fingers;
import chord.core.ring.state.RingMessage.Goodbye;
import chord.core.ring.state.RingMessage.JoinLockHeld;
import chord.core.ring.state.RingMessage.LookupStep;
import chord.core.ring.state.RingMessage.Nudge;
import chord.core.ring.state.RingMessage.OwnedArcs;
import chord.core.ring.state.RingMessage.Positions;
import chord.core.ring.state.RingMessage.Referral;
import chord.core.ring.state.RingMessage.ReleaseJoinLock;
import chord.core.ring.state.RingMessage.Route;
import chord.core.ring.state.RingMessage.Routed;
import chord.core.ring.state.RingMessage.Stabilize;
import chord.core.ring.state.RingMessage.Stabilized;
import chord.core.ring.state.RingMessage.Suggest;
import chord.core.ring.state.VirtualNode;
import chord.core.ring.state.VirtualNodes;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.FailureDetector;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node's part of the Chord ring. It holds the virtual nodes, answers the ring's messages, and
 * runs {@link Join}, {@link RingUpkeep} and {@link Lookups}, where the paper's operations are.
 */
public final class Ring {
  private static final DispatchTable<Ring> HANDLERS =
      DispatchTable.<Ring>of(RingMessage.class)
          .answer(LookupStep.class, Ring::onStep)
          .on(Route.class, Ring::onRoute)
          .onOneWay(Routed.class, (ring, from, routed) -> ring.lookups.finish(routed))
          .answer(Stabilize.class, Ring::onStabilize)
          .answer(Check.class, Ring::onCheck)
          .answer(AskFingers.class, Ring::onAskFingers)
          .answer(AskPositions.class, (ring, from, ask) -> ring.onAskPositions())
          .onOneWay(Nudge.class, Ring::onNudge)
          .onOneWay(Suggest.class, Ring::onSuggest)
          .onOneWay(Goodbye.class, (ring, from, goodbye) -> ring.drop(from.id()))
          .onOneWay(Attach.class, (ring, from, attach) -> ring.onAttach(from))
          .answer(AskArcs.class, (ring, from, ask) -> ring.onAskArcs())
          .answer(AcquireJoinLock.class, (ring, from, acquire) -> ring.onAcquireJoinLock(from))
          .onOneWay(ReleaseJoinLock.class, (ring, from, release) -> ring.onReleaseJoinLock(from))
          .build();

  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final BootstrapPeers bootstrapPeers;
  private final VirtualNodes vnodes;
  private final PositionIndices indices;
  private final BooleanSupplier busy;
  private final RoutingTable routing;
  private final Lookups lookups;
  private final Relays relays;
  private final JoinLock.Server lockServer;
  private final JoinLock joinLock;
  private final List<Runnable> listeners = new ArrayList<>();

  /** Null while the node is frozen, or not on the ring. */
  private @Nullable RingUpkeep upkeep;

  /** Whether the node is on the ring or, as a relay, attached to it. */
  private boolean present;

  /**
   * The node must belong to a ring already. It is absent until {@link #join} or {@link #assume}.
   *
   * @param busy whether this node has a steady load from clients, which joiners are told
   */
  public Ring(
      Rpc rpc,
      Ports ports,
      Settings settings,
      BootstrapPeers bootstrapPeers,
      PositionIndices indices,
      BooleanSupplier busy) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.bootstrapPeers = bootstrapPeers;
    this.indices = indices;
    this.busy = busy;
    this.vnodes =
        new VirtualNodes(
            rpc.self(),
            PositionIndices.fill(indices.chosen(), settings.positions()),
            settings.successors(),
            () -> rpc.replicas().get());
    this.routing = RoutingTable.of(settings, vnodes, ports.random());
    this.lookups =
        new Lookups(rpc, ports.scheduler(), settings, new Router(vnodes, routing), this::drop);
    this.relays = new Relays(ports.scheduler(), settings);
    this.lockServer = new JoinLock.Server(settings);
    this.joinLock = new JoinLock(rpc, ports.scheduler(), ports.events(), settings);
    rpc.serve(HANDLERS, this);
    rpc.failureDetector()
        .addListener(
            new FailureDetector.Listener() {
              @Override
              public void onSilent(Peer peer) {
                drop(peer.id());
              }

              @Override
              public void onBack(Peer peer) {
                if (upkeep != null) {
                  upkeep.onBack(peer);
                }
              }
            });
  }

  /**
   * Takes this node's positions. If no bootstrap peer leads into the ring, a newcomer or a relay
   * keeps trying, while a founder or a restarted member starts alone and merges with the others as
   * they appear.
   */
  public void join(boolean newcomer, Runnable done) {
    new Join(rpc, ports, settings, vnodes, bootstrapPeers, indices, joinLock, this::onGrowth)
        .start(
            newcomer || vnodes.isRelay(),
            () -> {
              resume();
              requireNonNull(upkeep).onJoined(newcomer);
              done.run();
            });
  }

  /** Whether a slow start has yet to take some of this node's positions. */
  public boolean isGrowing() {
    return vnodes.size() < settings.positions();
  }

  /** What was kept by local index no longer fits, so maintenance starts afresh. */
  private void onGrowth() {
    routing.renumber();
    if (upkeep != null) {
      resume();
      requireNonNull(upkeep).onJoined(/* newcomer= */ true);
    }
  }

  /** For the simulator: takes this node's positions with given neighbours, and no maintenance. */
  public void assume(List<VirtualNode> given) {
    given.forEach(vnode -> vnodes.set(vnodes.atOrAfter(vnode.position().point()), vnode));
    present = true;
  }

  /** For the simulator: fills the routing table in one pass, from a probe that answers inline. */
  public void assume(RingProbe probe) {
    for (int local = 0; local < vnodes.size(); local++) {
      routing.fixFingers(local, probe, () -> {});
    }
  }

  /** Goes on the ring with the virtual nodes as they stand, and starts their maintenance. */
  public void resume() {
    freeze();
    upkeep =
        new RingUpkeep(
            rpc, ports, settings, vnodes, bootstrapPeers, routing, lookups, this::onChange);
    lookups.setLearning(true);
    present = true;
    vnodes.all().forEach(this::remember);
    listeners.forEach(Runnable::run);
  }

  /** Stops all maintenance. Lookups go on, over routing state that no longer changes. */
  public void freeze() {
    lookups.setLearning(false);
    if (upkeep != null) {
      upkeep.stop();
      upkeep = null;
    }
  }

  /** Gives up all positions, and tells the neighbours. The node can still look points up. */
  public void withdraw() {
    freeze();
    present = false;
    Stream<Peer> neighbours =
        vnodes.all().stream()
            .flatMap(vnode -> Stream.of(vnode.predecessor().peer(), vnode.successor().peer()));
    Stream.concat(neighbours, relays.all().stream())
        .distinct()
        .forEach(neighbour -> rpc.tell(neighbour, new Goodbye()));
    listeners.forEach(Runnable::run);
  }

  /** Calls the listener, inline, after each change to an arc or a successor list. */
  public void addListener(Runnable listener) {
    listeners.add(listener);
  }

  /** This node's virtual nodes in ring order; none while it is not on the ring. */
  public List<VirtualNode> vnodes() {
    return isMember() ? vnodes.all() : List.of();
  }

  /** The nodes that {@link #vnodes} do not lead to: a member's relays, or a relay's neighbours. */
  public List<Peer> attached() {
    return vnodes.isRelay()
        ? vnodes.get(0).nodes().stream().filter(peer -> !peer.is(rpc.self())).toList()
        : relays.all();
  }

  /** Every position of another node that this one keeps for routing, neighbours included. */
  public List<Position> entries() {
    List<Position> entries = new ArrayList<>();
    for (int local = 0; local < vnodes.size(); local++) {
      entries.add(vnodes.get(local).predecessor());
      entries.addAll(vnodes.get(local).successors());
      entries.addAll(routing.entries(local));
    }
    return entries.stream().filter(entry -> !entry.peer().is(rpc.self())).distinct().toList();
  }

  /** What the routing table keeps for one of {@link #vnodes}, besides its neighbours. */
  public List<Position> routingEntries(int local) {
    return routing.entries(local);
  }

  /** The local virtual node whose arc holds the point, if there is one. */
  public @Nullable VirtualNode vnodeOwning(Point point) {
    return present && vnodes.owns(point) ? vnodes.get(vnodes.atOrAfter(point)) : null;
  }

  /** Other nodes that may be on the ring: old neighbours, and whoever has been in touch lately. */
  public List<Peer> knownPeers() {
    Map<NodeId, Peer> known = new LinkedHashMap<>();
    bootstrapPeers.peers().forEach(peer -> known.put(peer.id(), peer));
    rpc.failureDetector().answering().forEach(peer -> known.put(peer.id(), peer));
    known.remove(rpc.self().id());
    return List.copyOf(known.values());
  }

  /** Finds the point's live owner by {@link Lookups#findSuccessor}, without the location cache. */
  public void findSuccessor(Point target, LookupResult.Mode mode, Consumer<LookupResult> done) {
    if (present) {
      lookups.findSuccessor(target, mode, done);
    } else {
      lookups.iterate(
          new LookupStep(target, List.of(rpc.self().id()), LookupPhase.CLOCKWISE),
          anyMember(),
          done);
    }
  }

  /** Finds who would own the point if that node were gone, and sends that node nothing. */
  void findSuccessorWithout(Peer node, Point target, Consumer<LookupResult> done) {
    if (present) {
      LookupStep step = lookups.firstStep(target, LookupPhase.CLOCKWISE).avoiding(node.id());
      lookups.iterate(step, rpc.self(), done);
    }
  }

  /** A node to start a lookup at, while this one is off the ring and its own state goes stale. */
  private Peer anyMember() {
    List<Peer> answering =
        knownPeers().stream().filter(peer -> !rpc.failureDetector().isSilent(peer)).toList();
    return answering.isEmpty()
        ? rpc.self()
        : answering.get(ports.random().nextInt(answering.size()));
  }

  private boolean isMember() {
    return present && !vnodes.isRelay();
  }

  /** A relay takes no step of another's lookup, so that stale entries for it are dropped. */
  private Message onStep(Peer from, LookupStep step) {
    boolean own = present && from.is(rpc.self()) && step.phase() == LookupPhase.OPEN;
    return isMember() || own ? lookups.answer(step) : new Absent();
  }

  private void onRoute(Peer from, Route route, Consumer<Message> reply) {
    reply.accept(isMember() ? new Ack() : new Absent());
    if (isMember()) {
      lookups.pass(route);
    }
  }

  private Message onStabilize(Peer from, Stabilize request) {
    return isMember()
        ? new Stabilized(request.askers().stream().map(this::successorOf).toList())
        : new Absent();
  }

  private Message onCheck(Peer from, Check check) {
    if (present && vnodes.isRelay()) {
      return new Referral(vnodes.get(0).successor().peer());
    }
    // Others ask for index 0 to learn whether a node is a member, and a slow start may take it
    // late.
    return present && (check.index() == 0 || vnodes.hasIndex(check.index()))
        ? new Ack()
        : new Absent();
  }

  private Message onAskFingers(Peer from, AskFingers ask) {
    return isMember()
        ? new Fingers(vnodes.get(vnodes.atOrAfter(ask.point())).fingers())
        : new Absent();
  }

  private Message onAskPositions() {
    return isMember()
        ? new Positions(vnodes.all().stream().map(VirtualNode::position).toList())
        : new Absent();
  }

  private void onNudge(Peer from, Nudge nudge) {
    if (upkeep != null) {
      upkeep.neighbours().onNudge(nudge.changed());
    }
  }

  private void onSuggest(Peer from, Suggest suggest) {
    if (upkeep != null) {
      upkeep.onSuggestion(suggest.candidate());
    }
  }

  private void onAttach(Peer relay) {
    if (isMember()) {
      relays.register(relay);
    }
  }

  private Message onAskArcs() {
    return isMember()
        ? new OwnedArcs(
            vnodes.all().stream().map(VirtualNode::arc).toList(),
            vnodes.nearby(),
            busy.getAsBoolean())
        : new Absent();
  }

  private void onReleaseJoinLock(Peer joiner) {
    if (isMember()) {
      lockServer.release(joiner.id());
    }
  }

  /** A joiner that takes point zero over comes to grant the lock while it still holds it. */
  private Message onAcquireJoinLock(Peer joiner) {
    if (!isMember()) {
      return new Absent();
    } else if (joinLock.isHeld()) {
      return new JoinLockHeld(rpc.self().id());
    }
    return vnodes.owns(Point.ZERO)
        ? lockServer.acquire(joiner.id(), ports.scheduler().nanoTime())
        : new Absent();
  }

  /** The successor's half of stabilize: it is notified, and reports its neighbours. */
  private Neighbours successorOf(Position asker) {
    if (upkeep != null) {
      upkeep.neighbours().notify(asker);
    }
    VirtualNode vnode = vnodes.get(vnodes.atOrAfter(asker.point().next()));
    if (vnode.predecessor().equals(asker)) {
      joinLock.onLinked(vnode.position().point());
    }
    return Neighbours.of(vnode);
  }

  private void drop(NodeId node) {
    if (upkeep != null && !node.equals(rpc.self().id())) {
      relays.drop(node);
      routing.forget(node);
      upkeep.neighbours().drop(node);
    }
  }

  private void onChange(VirtualNode before, VirtualNode after) {
    if (upkeep != null) {
      upkeep.onChange(before, after);
    }
    if (!Neighbours.of(after).equals(Neighbours.of(before))) {
      remember(after);
      relays.within(before.arc()).forEach(relay -> rpc.tell(relay, new Nudge(after.position())));
      listeners.forEach(Runnable::run);
    }
  }

  private void remember(VirtualNode vnode) {
    List<Peer> neighbours = new ArrayList<>(vnode.nodes());
    neighbours.add(vnode.predecessor().peer());
    bootstrapPeers.meet(neighbours);
  }
}

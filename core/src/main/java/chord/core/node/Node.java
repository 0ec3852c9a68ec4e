package chord.core.node;

import chord.core.Settings;
import chord.core.ap.ApLayer;
import chord.core.ap.ApOutcome;
import chord.core.ap.ApRequest;
import chord.core.clock.RingClock;
import chord.core.flush.DelayedFlush;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Position;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.node.NodeMessage.Ban;
import chord.core.node.NodeMessage.Handed;
import chord.core.node.NodeMessage.Inspect;
import chord.core.node.NodeMessage.Measure;
import chord.core.node.NodeMessage.Measured;
import chord.core.node.NodeMessage.Report;
import chord.core.node.NodeMessage.ScanSetAside;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.replication.Allowance;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.NameSpan;
import chord.core.replication.NodeStatus;
import chord.core.replication.Recipient;
import chord.core.replication.leader.Leader;
import chord.core.replication.replica.AcceptorStates;
import chord.core.replication.replica.Replica;
import chord.core.replication.replica.ReplicaReports;
import chord.core.ring.Locator;
import chord.core.ring.Ring;
import chord.core.ring.SilenceWarning;
import chord.core.ring.maintenance.BootstrapPeers;
import chord.core.ring.maintenance.PositionIndices;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.Neighbours;
import chord.core.ring.state.VirtualNode;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.RecoveryState;
import chord.core.rpc.RingConfig;
import chord.core.rpc.Rpc;
import chord.core.shared.EditResult;
import chord.core.shared.Gossip;
import chord.core.shared.SharedRecord;
import chord.core.shared.SharedRecords;
import chord.core.table.ItemPlace;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.coordinator.TableLayer;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionLayer;
import chord.core.transaction.TransactionOutcome;
import chord.core.usage.UsageLayer;
import chord.core.user.UserDirectory;
import chord.core.watch.Watch;
import chord.core.watch.WatchLayer;
import chord.core.watch.WatchTarget;
import chord.core.watch.Watcher;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A running node: it wires the ring, the replica, the leader and the layers together.
 *
 * <p>Call it only on its loop; every callback runs there too, once, and never inline.
 */
public final class Node {
  /** How a leave ended. */
  public enum LeaveResult {
    /** The node holds nothing, and may {@link #stop}. */
    RELEASED,
    /** No other node is left to take its copies, so it stays on the ring. */
    STAYING
  }

  private static final DispatchTable<Node> HANDLERS =
      DispatchTable.<Node>of(NodeMessage.class)
          .on(Inspect.class, Node::onInspect)
          .on(Measure.class, Node::onMeasure)
          .on(Ban.class, Node::onBan)
          .on(ScanSetAside.class, (node, from, scan, reply) -> node.setAside.scan(scan, reply))
          .build();

  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final AcceptorStates acceptorStates;
  private final SetAsideStores setAside;
  private final Ring ring;
  private final KnownMembers members;
  private final Locator locator;
  private final RingClock clock;
  private final Replica replica;
  private final Leader leader;
  private final ReplicaReports replicaReports;
  private final Allowance admission;
  private final Coordinator coordinator;
  private final TableLayer tables;
  private final WatchLayer watches;
  private final TransactionLayer transactions;
  private final ApLayer ap;
  private final ClientRequests requests;
  private final UsageLayer ownUsage;
  private final UsageSurvey usage;
  private final UserDirectory users;
  private final Gossip gossip;
  private final SharedRecords shared;
  private final NodeReports reports;
  private NodeStatus status = NodeStatus.JOINING;

  Node(
      Rpc rpc,
      Ports ports,
      Settings settings,
      BootstrapPeers bootstrapPeers,
      PositionIndices indices,
      AcceptorStates acceptorStates,
      SetAsideStores setAside,
      Gossip gossip) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.acceptorStates = acceptorStates;
    this.setAside = setAside;
    this.ring = new Ring(rpc, ports, settings, bootstrapPeers, indices, this::isBusy);
    this.members = new KnownMembers(rpc, ports.scheduler(), settings, ring, setAside, this::isBusy);
    this.locator =
        new Locator(ring, rpc.failureDetector(), ports.scheduler(), ports.events(), settings);
    this.clock =
        new RingClock(
            rpc,
            ports,
            settings,
            ring,
            () -> acceptorStates.peersOf(self()),
            () -> acceptorStates.isOnlyCopy(rpc.self()));
    this.replica =
        new Replica(
            rpc, ports.store(), ports.scheduler(), settings, acceptorStates, this::statusAsReplica);
    this.leader = new Leader(rpc, ports, settings, ring, replica, acceptorStates, clock);
    this.admission = new Allowance(settings);
    this.coordinator = new Coordinator(rpc, ports.scheduler(), settings, locator, clock);
    this.tables =
        new TableLayer(
            ports, settings, leader.leaderApi(), clock, coordinator::send, coordinator::knownOwner);
    this.transactions =
        new TransactionLayer(ports, settings, leader.leaderApi(), clock, tables, coordinator::send);
    BiConsumer<Command, Consumer<CommandOutcome>> send =
        (command, done) -> coordinator.send(command, settings.roundTimeout(), Recipient.ANY, done);
    new DelayedFlush(ports, settings, leader.leaderApi(), clock, send);
    this.watches =
        new WatchLayer(
            rpc, ports.scheduler(), settings, locator, clock, leader.leaderApi(), tables);
    this.ap =
        new ApLayer(
            rpc,
            ports,
            settings,
            ring,
            locator,
            clock,
            leader.leaderApi(),
            this::statusAsReplica,
            coordinator::send,
            coordinator::sendOnce);
    setAside.passHintsTo(ap, rpc.ringConfig());
    this.requests =
        new ClientRequests(
            rpc, ports.scheduler(), settings, admission, coordinator, tables, transactions, ap);
    this.gossip = gossip;
    this.shared =
        new SharedRecords(
            ports.scheduler(), settings, ring, leader.leaderApi(), gossip, this::execute);
    this.ownUsage =
        new UsageLayer(
            ports.scheduler(),
            settings,
            leader.leaderApi(),
            replica.counter(),
            tables.definitions());
    this.usage = new UsageSurvey(rpc, ports.scheduler(), settings, ownUsage);
    this.users =
        new UserDirectory(
            ports.scheduler(),
            shared,
            (limit, done) ->
                new Propagation(rpc, ports.scheduler(), settings, gossip, done).await(limit));
    this.reports =
        new NodeReports(
            rpc,
            ports,
            ring,
            locator,
            clock,
            acceptorStates,
            setAside,
            replica,
            leader,
            admission,
            watches,
            ap,
            users);
    this.replicaReports =
        new ReplicaReports(rpc, ports.scheduler(), settings, locator, acceptorStates);
    ring.addListener(replicaReports::hurry);
    rpc.failureDetector().addListener(new SilenceWarning(rpc, ring, locator));
    rpc.serve(HANDLERS, this);
  }

  private void onInspect(Peer from, Inspect inspect, Consumer<Message> reply) {
    clock.afterCheck(() -> reply.accept(report()));
  }

  private void onMeasure(Peer from, Measure measure, Consumer<Message> reply) {
    ownUsage.measure(measured -> reply.accept(new Measured(measured)));
  }

  /** The reply goes through the store, so that it leaves only once the ban is durable. */
  private void onBan(Peer from, Ban ban, Consumer<Message> reply) {
    rpc.recoveries().learn(ban.state());
    RecoveryState state = rpc.recoveries().state();
    Message handed =
        new Handed(
            acceptorStates.within(Range.ALL), members.all(), state, setAside.describe(self()));
    ports.store().submit(store -> handed, reply);
  }

  private boolean isBusy() {
    return leader.isBusy();
  }

  /** To leaders, a relay is for ever leaving: it takes no copies, and hands over any it has. */
  private NodeStatus statusAsReplica() {
    return settings.isRelay() && status == NodeStatus.ACTIVE ? NodeStatus.LEAVING : status;
  }

  void join(boolean newcomer, Runnable done) {
    ring.join(
        newcomer,
        () -> {
          status = NodeStatus.ACTIVE;
          clock.start();
          if (rpc.whyRetired() == null) {
            ports
                .events()
                .report(Event.JOINED, "ring " + ringConfig().ring() + ", replicas " + replicas());
          }
          done.run();
        });
  }

  public Peer self() {
    return rpc.self();
  }

  public RingConfig ringConfig() {
    return rpc.ringConfig();
  }

  /** How many copies the ring keeps of a key, as far as this node has heard. */
  public int replicas() {
    return rpc.replicas().get();
  }

  /**
   * Has the ring keep this many copies of each key. It answers once the nodes in reach have heard,
   * or a probe timeout later, and does not wait for the moves.
   */
  public void setReplicas(int count, Duration timeout, Consumer<EditResult> done) {
    Consumer<EditResult> spread =
        result ->
            new Propagation(rpc, ports.scheduler(), settings, gossip, () -> done.accept(result))
                .await(settings.probeTimeout());
    shared.edit(
        SharedRecord.REPLICAS,
        rpc.replicas().changeTo(count),
        timeout,
        result -> (result instanceof EditResult.Changed ? spread : done).accept(result));
  }

  /** The records that every node keeps a copy of. */
  public SharedRecords shared() {
    return shared;
  }

  /** Whether it knows of just one member, up or down: itself, unless it is a relay. */
  public boolean knowsOneMember() {
    List<Peer> others = ring.knownPeers();
    return settings.isRelay()
        ? others.size() <= 1
        : others.stream().allMatch(other -> ring.attached().stream().anyMatch(other::is));
  }

  public UserDirectory users() {
    return users;
  }

  /** The time by which deadlines are set and judged. */
  public RingClock clock() {
    return clock;
  }

  /** Carries out a command, wherever its key lives. Commands in flight together have no order. */
  public void execute(Command command, Duration timeout, Consumer<CommandOutcome> done) {
    execute(command, timeout, Recipient.ANY, done);
  }

  /** Carries out a command, but fetches a large answer only once the recipient has room for it. */
  public void execute(
      Command command, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    requests.execute(command, timeout, recipient, done);
  }

  /** Lists a page of the ring's plain keys by name. Gives {@code Names}, or fails as a get does. */
  public void list(NameSpan span, Duration timeout, Consumer<CommandOutcome> done) {
    requests.list(span, timeout, done);
  }

  /** Carries out a transaction. Gives a {@link TransactionOutcome}, or fails as a command does. */
  public void execute(
      Transaction transaction,
      Duration timeout,
      Recipient recipient,
      Consumer<CommandOutcome> done) {
    requests.execute(transaction, timeout, recipient, done);
  }

  /** Where the request's item lies, if this node knows that without asking. */
  public @Nullable ItemPlace placeOf(TableRequest.OfItem request) {
    return tables.placeOf(request);
  }

  /** Carries out a request to a table. Requests in flight together have no order. */
  public void execute(TableRequest request, Duration timeout, Consumer<TableOutcome> done) {
    requests.execute(request, timeout, done);
  }

  /**
   * Carries out a request to an always-writable key. Gives an {@link ApOutcome}, or fails as a
   * command does.
   */
  public void execute(
      ApRequest request, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    requests.execute(request, timeout, recipient, done);
  }

  /** Starts a watch, which lasts until it is cancelled or tells its watcher that it has ended. */
  public Watch watch(WatchTarget target, Watcher watcher) {
    return watches.start(target, watcher, whyClosed());
  }

  /** Why it refuses all requests; null while it takes them. */
  public @Nullable String whyClosed() {
    return requests.whyClosed();
  }

  /** The point's probable owner and its arc; null if only a lookup could tell. */
  public @Nullable Neighbours ownerOf(Point point) {
    return locator.peek(point);
  }

  /** Finds a point's owner without the location cache. */
  public void lookup(Point point, LookupResult.Mode mode, Consumer<LookupResult> done) {
    ring.findSuccessor(point, mode, done);
  }

  /** Its virtual nodes in ring order; none while it is not on the ring. */
  public List<VirtualNode> vnodes() {
    return ring.vnodes();
  }

  /** What the routing table keeps for one of {@link #vnodes}, besides its neighbours. */
  public List<Position> routingEntries(int local) {
    return ring.routingEntries(local);
  }

  /**
   * This node's own state. It serves from its first position on, but no ring is healthy until it
   * has them all.
   */
  public Report report() {
    boolean growing = status == NodeStatus.ACTIVE && ring.isGrowing();
    return reports.report(growing ? NodeStatus.JOINING : status);
  }

  /** How this node is doing, as far as it can tell without asking another. */
  public Vitals vitals() {
    return reports.vitals(status);
  }

  /** How many keys this node and the ring hold, and which are hot. */
  public UsageSurvey usage() {
    return usage;
  }

  /** Asks every node of the ring for its state. */
  public void survey(Consumer<Health> done) {
    members.survey(done);
  }

  /**
   * Takes the operator's word that nodes are gone for good, and revives the ranges that they took
   * the majority of. Safe to repeat. It takes as long as copying those ranges does.
   *
   * @param lost each an id, its first eight or more digits, or the node's last address
   * @param confirmed if not, nothing changes, and the result says what would
   */
  public void recover(List<String> lost, boolean confirmed, Consumer<Recovery.Result> done) {
    Consumer<Recovery.Result> end =
        result -> {
          replicaReports.hurry();
          done.accept(result);
        };
    new Recovery(rpc, settings, leader, end).start(members.all(), lost, confirmed);
  }

  /** Hands this node's copies over, serving all the while. */
  public void leave(Consumer<LeaveResult> done) {
    if (status != NodeStatus.ACTIVE) {
      throw new IllegalStateException("cannot leave while " + status);
    }
    status = NodeStatus.LEAVING;
    Consumer<LeaveResult> end =
        result -> {
          if (result == LeaveResult.STAYING && !coordinator.isStopping()) {
            status = NodeStatus.ACTIVE;
            ring.resume();
          }
          done.accept(result);
        };
    new Departure(rpc, ports.scheduler(), settings, ring, acceptorStates, ap::holdsNoHints, end)
        .poll();
  }

  /** A number that grows for as long as a leave makes progress. */
  public long handoverProgress() {
    return reports.handoverProgress();
  }

  /**
   * Yields leadership, finishes the commands in hand, and tells its peers to send no more. After
   * {@code done}, which comes within a few probe timeouts, the process can end and fail no request.
   */
  public void stop(Runnable done) {
    coordinator.stop();
    if (status != NodeStatus.LEAVING) {
      status = NodeStatus.STOPPING;
    }
    ring.withdraw();
    new GracefulStop(rpc, ports, settings, this::inFlight)
        .run(report().held().stream().map(Run::value).toList(), done);
  }

  private int inFlight() {
    return admission.requests()
        + leader.commandsInFlight()
        + tables.inFlight()
        + transactions.inFlight()
        + ap.inFlight();
  }
}

package chord.sim.routing;

import chord.core.Routing;
import chord.core.Settings;
import chord.core.id.Location;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.ring.maintenance.PositionIndices;
import chord.core.ring.state.LookupResult;
import chord.core.ring.state.VirtualNode;
import chord.core.rpc.RingConfig;
import chord.sim.overlay.LookupSample;
import chord.sim.overlay.LookupStats;
import chord.sim.overlay.Overlay.Target;
import chord.sim.world.Host;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * A simulated ring of nodes that only route, with a {@link TrueRing} to check their tables and
 * lookups against.
 */
public final class RoutingRing {
  /** While a ring is built, one node joins each second for this many that are in it. */
  private static final int MEMBERS_PER_JOIN = 5;

  /** A newcomer knows a few members, since any one may leave before it answers. */
  private static final int SEEDS = 3;

  /** From this many nodes on, a ring is built on two cores. */
  private static final int LARGE = 8192;

  /** Joins start in batches this far apart, since the two cores must meet for each. */
  private static final Duration LEAST_PAUSE = Duration.ofMillis(5);

  private static final Duration PATIENCE = Duration.ofHours(1);

  public static final Duration MEAN_DELAY = Duration.ofMillis(50);
  private static final int SAMPLED_NODES = 10_000;
  private static final int LEAST_WARM_UP = 100;

  private final World world;
  private final Settings settings;
  private final RingConfig ringConfig;
  private final RandomGenerator random;
  private final TrueRing truth;
  private final List<RoutingNode> members = new ArrayList<>();
  private int started;

  public RoutingRing(World world, Settings settings) {
    this(world, settings, 1);
  }

  /** Its nodes store nothing, but choose their positions as if keys had this many copies. */
  public RoutingRing(World world, Settings settings, int replicas) {
    this.ringConfig = new RingConfig(new UUID(0, 0), replicas, 0);
    this.world = world;
    this.settings = settings;
    this.random = world.forkRandom();
    this.truth = new TrueRing(settings.positions());
  }

  /** An empty ring with the network and timers of the Chord paper's simulations. */
  public static RoutingRing asInThePaper(long seed, int positions, int successors) {
    return asInThePaper(seed, paperSettings(positions, successors).build());
  }

  public static RoutingRing asInThePaper(long seed, Settings settings) {
    return new RoutingRing(new World(seed, Latency.exponential(MEAN_DELAY)), settings);
  }

  /** An empty ring on the paper's other network, where some nodes are nearer than others. */
  public static RoutingRing inSpace(long seed, Settings settings) {
    return new RoutingRing(new World(seed, Latency.inCube(MEAN_DELAY, seed)), settings);
  }

  public static Settings.Builder paperSettings(int positions, int successors) {
    return Settings.builder()
        .positions(positions)
        .successors(successors)
        .probeTimeout(Duration.ofMillis(500))
        .stabilizeEvery(Duration.ofSeconds(30))
        .fingersEvery(Duration.ofSeconds(30))
        .mergeEvery(Duration.ofMinutes(5));
  }

  /** How many lookups from each node fill a table: none, unless it learns from them. */
  public static int usualWarmUp(Settings settings, int nodes) {
    int room = Math.min(settings.tableSize(), nodes) * settings.positions();
    return settings.routing() == Routing.FLEXIBLE ? Math.max(LEAST_WARM_UP, room) : 0;
  }

  public World world() {
    return world;
  }

  public TrueRing truth() {
    return truth;
  }

  /** The nodes that have joined and are alive. */
  public List<RoutingNode> members() {
    return Collections.unmodifiableList(members);
  }

  public RoutingNode randomMember() {
    return members.get(random.nextInt(members.size()));
  }

  /** Starts a node. It joins through random members, or founds the ring if there are none. */
  public void join(Runnable joined) {
    join(settings, Location.UNNAMED, PositionIndices.IN_ORDER, joined);
  }

  /** The same for a node with settings of its own, which chooses its positions as real ones do. */
  public void joinEvenly(Location location, Settings own) {
    join(own, location, new PositionIndices(List.of(), (chosen, saved) -> saved.run()), () -> {});
  }

  private void join(Settings own, Location location, PositionIndices indices, Runnable joined) {
    List<Peer> seeds =
        Stream.generate(() -> randomMember().peer()).limit(members.isEmpty() ? 0 : SEEDS).toList();
    RoutingNode node = start(newPeer(location), own, indices, seeds);
    node.ring().join(!seeds.isEmpty(), () -> node.host().report(() -> admit(node, joined)));
  }

  private void admit(RoutingNode node, Runnable joined) {
    members.add(node);
    truth.add(node.peer(), node.ring().vnodes().stream().map(VirtualNode::position).toList());
    joined.run();
  }

  /** Grows to this size by overlapping joins, and runs until every table is right. */
  public void growTo(int size, Runnable onJoin) {
    growTo(size, LARGE, onJoin);
  }

  /** From {@code splitAt} nodes on, it runs on two cores. */
  void growTo(int size, int splitAt, Runnable onJoin) {
    int toStart = size - members.size();
    long pause = 0;
    while (toStart-- > 0) {
      join(onJoin);
      pause += TimeUnit.SECONDS.toNanos(MEMBERS_PER_JOIN) / (members.size() + 1);
      if (members.size() >= splitAt) {
        world.split();
      }
      if (pause >= LEAST_PAUSE.toNanos()) {
        world.runFor(Duration.ofNanos(pause));
        pause = 0;
      }
    }
    if (!world.runUntil(() -> members.size() == size, PATIENCE) || !converge(PATIENCE)) {
      throw new IllegalStateException("the ring did not converge within " + PATIENCE);
    }
    if (!isPlainChord()) {
      // The true ring predicts only plain fingers, so give the other entries time for a refresh.
      world.runFor(settings.fingersEvery().multipliedBy(2));
    }
    world.unite();
  }

  /** Fills an empty ring with nodes whose tables are computed, not learnt, and have no upkeep. */
  public void assumeConverged(int size, Runnable onNode) {
    Stream.generate(() -> newPeer(Location.UNNAMED)).limit(size).forEach(truth::add);
    // In ring order, one node's fingers lie next to the last one's, which are still in the cache.
    for (Position position : truth.positions()) {
      if (position.index() == 0) {
        RoutingNode node = start(position.peer(), settings, PositionIndices.IN_ORDER, List.of());
        node.ring().assume(truth.tablesOf(node.peer(), settings.successors()));
        if (!isPlainChord()) {
          node.ring().assume(new Oracle(truth, world.network(), node.peer().address()));
        }
        members.add(node);
        onNode.run();
      }
    }
  }

  /** Runs this many lookups of random points, one pause apart, and checks their answers. */
  public LookupStats sample(LookupResult.Mode mode, int lookups, Duration pause) {
    return new LookupSample(new ChordOverlay(this), Target.RANDOM_KEY, mode, () -> {})
        .run(lookups, pause);
  }

  /** Runs this many lookups of random points for each node, about one a second from each. */
  public void warmUp(int lookupsEach, Runnable onLookup) {
    LookupSample.warmUp(new ChordOverlay(this), lookupsEach, onLookup);
  }

  /** How many positions of other nodes a node keeps, on average. A large ring is sampled. */
  public double meanEntries() {
    return members.stream()
        .limit(SAMPLED_NODES)
        .mapToInt(node -> node.ring().entries().size())
        .average()
        .orElse(0);
  }

  /** Runs until every predecessor, successor list and finger is right. False if time runs out. */
  boolean converge(Duration limit) {
    // While a node that was wrong at the last full check still is, there is no need for another.
    Deque<RoutingNode> wrong = new ArrayDeque<>();
    BooleanSupplier converged =
        () -> {
          while (!wrong.isEmpty() && (!wrong.peek().host().isAlive() || isRight(wrong.peek()))) {
            wrong.pop();
          }
          return wrong.isEmpty() && !wrong.addAll(wrongNodes());
        };
    return world.runUntil(converged, Duration.ofSeconds(1), limit);
  }

  boolean isConverged() {
    return wrongNodes().isEmpty();
  }

  /** In ring order, one node's fingers lie next to the last one's, which are still in the cache. */
  private List<RoutingNode> wrongNodes() {
    return (members.size() < LARGE ? members.stream() : members.parallelStream())
        .flatMap(
            node ->
                node.ring().vnodes().stream()
                    .map(v -> Map.entry(v.position().point(), node))
                    .limit(1))
        .sorted(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue)
        .filter(node -> !isRight(node))
        .toList();
  }

  private boolean isRight(RoutingNode node) {
    return node.ring().vnodes().stream().allMatch(this::isRight);
  }

  /** A flexible table has no one right set of fingers. */
  private boolean isRight(VirtualNode vnode) {
    VirtualNode right = truth.tableAt(vnode.position().point(), settings.successors());
    return vnode.predecessor().equals(right.predecessor())
        && vnode.successors().equals(right.successors())
        && (settings.routing() == Routing.FLEXIBLE || vnode.fingers().equals(right.fingers()));
  }

  private boolean isPlainChord() {
    return settings.routing() == Routing.CHORD && settings.fingerCandidates() == 1;
  }

  /** The node tells its neighbours, and is gone at once. */
  public void leave(RoutingNode node) {
    node.ring().withdraw();
    crash(node, Host.Crash.MACHINE);
  }

  public void crash(RoutingNode node, Host.Crash how) {
    members.remove(node);
    kill(node, how);
  }

  /** Freezes all tables, and then kills this many nodes silently. */
  public void freezeAndFail(int count) {
    members.forEach(node -> node.ring().freeze());
    for (int dead = 0; dead < count; dead++) {
      Collections.swap(members, random.nextInt(members.size()), members.size() - 1);
      kill(members.remove(members.size() - 1), Host.Crash.MACHINE);
    }
  }

  private void kill(RoutingNode node, Host.Crash how) {
    truth.remove(node.peer());
    node.host().crash(how);
  }

  private Peer newPeer(Location location) {
    return new Peer(new NodeId(random.nextLong()), "n" + started++, 1, location);
  }

  private RoutingNode start(Peer peer, Settings own, PositionIndices indices, List<Peer> seeds) {
    return RoutingNode.start(world.start(peer.address()), ringConfig, peer, own, indices, seeds);
  }
}

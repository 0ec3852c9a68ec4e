package chord.sim.routing;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.sim.world.Host;
import chord.sim.world.Latency;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** A ring of routing nodes, and the truth to judge them by. */
public final class RoutingRing {
  /** While a ring is built, one node joins each second for this many that are in it. */
  private static final int MEMBERS_PER_JOIN = 5;

  /** A newcomer knows a few members, since any one may leave before it answers. */
  private static final int GUIDES = 3;

  private static final Duration PATIENCE = Duration.ofHours(1);

  private final World world;
  private final Settings settings;
  private final RandomGenerator random;
  private final TrueRing truth;
  private final List<RoutingNode> members = new ArrayList<>();
  private int started;

  public RoutingRing(World world, Settings settings) {
    this.world = world;
    this.settings = settings;
    this.random = world.forkRandom();
    this.truth = new TrueRing(settings.positions());
  }

  /** An empty ring with the network and timers of the Chord paper's simulations. */
  public static RoutingRing asInThePaper(long seed, int positions, int successors) {
    return new RoutingRing(
        new World(seed, Latency.exponential(Duration.ofMillis(50))),
        Settings.builder()
            .positions(positions)
            .successors(successors)
            .probeTimeout(Duration.ofMillis(500))
            .stabilizeEvery(Duration.ofSeconds(30))
            .fingersEvery(Duration.ofSeconds(30))
            .mergeEvery(Duration.ofMinutes(5))
            .build());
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
    List<Peer> guides =
        Stream.generate(() -> randomMember().peer()).limit(members.isEmpty() ? 0 : GUIDES).toList();
    RoutingNode node = start(newPeer(), guides);
    node.ring()
        .join(
            !guides.isEmpty(),
            () -> {
              members.add(node);
              truth.add(node.peer());
              joined.run();
            });
  }

  /** Grows to this size by overlapping joins, and runs until every table is right. */
  public void growTo(int size, Runnable onJoin) {
    int toStart = size - members.size();
    while (toStart-- > 0) {
      join(onJoin);
      world.runFor(Duration.ofSeconds(MEMBERS_PER_JOIN).dividedBy(members.size() + 1));
    }
    if (!world.runUntil(() -> members.size() == size, PATIENCE) || !converge(PATIENCE)) {
      throw new IllegalStateException("the ring did not converge within " + PATIENCE);
    }
  }

  /** Fills an empty ring with frozen nodes whose tables are computed, not learnt. */
  public void assumeConverged(int size, Runnable onNode) {
    Stream.generate(this::newPeer).limit(size).forEach(truth::add);
    // In ring order, one node's fingers lie next to the last one's, which are still in the cache.
    for (Position position : truth.positions()) {
      if (position.index() == 0) {
        RoutingNode node = start(position.peer(), List.of());
        node.ring().assume(truth.tablesOf(node.peer(), settings.successors()));
        members.add(node);
        onNode.run();
      }
    }
  }

  /** Runs until every predecessor, successor list and finger is right. False if time runs out. */
  public boolean converge(Duration limit) {
    return world.runUntil(this::isConverged, Duration.ofSeconds(1), limit);
  }

  public boolean isConverged() {
    return members.stream()
        .flatMap(node -> node.ring().tables().stream())
        .allMatch(t -> t.equals(truth.tableAt(t.position().point(), settings.successors())));
  }

  /** The node tells its neighbours, and is gone at once. */
  public void leave(RoutingNode node) {
    node.ring().withdraw();
    crash(node, Host.Crash.MACHINE);
  }

  public void crash(RoutingNode node, Host.Crash how) {
    members.remove(node);
    bury(node, how);
  }

  /** Freezes all tables, and then kills this many nodes without a word. */
  public void freezeAndFail(int count) {
    members.forEach(node -> node.ring().freeze());
    for (int dead = 0; dead < count; dead++) {
      Collections.swap(members, random.nextInt(members.size()), members.size() - 1);
      bury(members.remove(members.size() - 1), Host.Crash.MACHINE);
    }
  }

  private void bury(RoutingNode node, Host.Crash how) {
    truth.remove(node.peer());
    node.host().crash(how);
  }

  private Peer newPeer() {
    return new Peer(new NodeId(random.nextLong()), "n" + started++, 1);
  }

  private RoutingNode start(Peer peer, List<Peer> guides) {
    return RoutingNode.start(world.start(peer.address()), peer, settings, guides);
  }
}

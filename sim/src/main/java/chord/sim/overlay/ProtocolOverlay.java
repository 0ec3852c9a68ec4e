package chord.sim.overlay;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.OverlayNode.Result;
import chord.sim.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** Runs the nodes of one {@link Protocol}, and judges their lookups by its true owners. */
public final class ProtocolOverlay<N extends OverlayNode<N>> implements Overlay {
  /** While an overlay is built, one node joins each second for this many that are in it. */
  private static final int MEMBERS_PER_JOIN = 5;

  private static final Duration PATIENCE = Duration.ofHours(3);
  private static final Duration CHECK_EVERY = Duration.ofSeconds(5);

  private final World world;
  private final Protocol<N> protocol;
  private final Endpoint.Shared shared;
  private final RandomGenerator random;
  private final List<N> members = new ArrayList<>();
  private int started;

  public ProtocolOverlay(World world, Protocol<N> protocol) {
    this.world = world;
    this.protocol = protocol;
    this.random = world.forkRandom();
    this.shared = new Endpoint.Shared(world);
  }

  @Override
  public World world() {
    return world;
  }

  @Override
  public int size() {
    return members.size();
  }

  /** The nodes that have joined and are alive. */
  public List<N> members() {
    return Collections.unmodifiableList(members);
  }

  @Override
  public void growTo(int size, Runnable onJoin) {
    for (int toStart = size - size(); toStart > 0; toStart--) {
      join(onJoin);
      world.runFor(Duration.ofSeconds(MEMBERS_PER_JOIN).dividedBy(size() + 1));
    }
    if (!world.runUntil(() -> size() == size, PATIENCE) || !settle(PATIENCE)) {
      throw new IllegalStateException("the overlay did not settle within " + PATIENCE);
    }
  }

  /** Runs until every node's tables have settled. False if time runs out. */
  public boolean settle(Duration limit) {
    return world.runUntil(() -> members.stream().allMatch(protocol::isSettled), CHECK_EVERY, limit);
  }

  @Override
  public void assumeConverged(int size, Runnable onNode) {
    shared.frozen = true;
    while (size() < size) {
      add(newNode());
    }
    protocol.computeTables(members(), random, onNode);
  }

  @Override
  public void resume() {
    shared.frozen = false;
    members.forEach(OverlayNode::startUpkeep);
  }

  @Override
  public void join() {
    join(() -> {});
  }

  private void join(Runnable onJoin) {
    N node = newNode();
    Runnable joined =
        () -> {
          add(node);
          node.startUpkeep();
          onJoin.run();
        };
    if (members.isEmpty()) {
      node.found();
      joined.run();
    } else {
      node.join(this::randomMember, joined);
    }
  }

  @Override
  public void crash() {
    Collections.swap(members, random.nextInt(size()), size() - 1);
    N node = members.remove(size() - 1);
    node.endpoint.crash();
    protocol.remove(node);
  }

  @Override
  public void freezeAndFail(int count) {
    shared.frozen = true;
    for (int dead = 0; dead < count; dead++) {
      crash();
    }
  }

  @Override
  public BooleanSupplier lookUp(
      Target target, Mode mode, RandomGenerator keys, Consumer<Outcome> done) {
    N origin = randomMember();
    long key = target == Target.RANDOM_KEY ? keys.nextLong() : randomMember().ownKey();
    origin.lookUp(key, mode, result -> done.accept(judge(origin, key, result)));
    return origin.endpoint::isAlive;
  }

  private Outcome judge(N origin, long key, Result<N> result) {
    N owner = result.owner();
    if (owner == null) {
      return new Unanswered(result.timeouts());
    }
    return new Answered(
        owner.equals(protocol.owner(key)),
        result.hops(),
        result.timeouts(),
        owner.equals(origin),
        origin.endpoint.distanceTo(owner.endpoint));
  }

  @Override
  public double meanEntries() {
    return members.stream().mapToInt(OverlayNode::entries).average().orElse(0);
  }

  @Override
  public Traffic meter() {
    shared.traffic = new Traffic();
    return shared.traffic;
  }

  private N randomMember() {
    return members.get(random.nextInt(size()));
  }

  private N newNode() {
    return protocol.newNode(new Endpoint(shared, "n" + started++));
  }

  private void add(N node) {
    members.add(node);
    protocol.add(node);
  }
}

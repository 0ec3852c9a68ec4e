package chord.sim.overlay.kademlia;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Route;
import chord.sim.overlay.prefix.InParallel;
import chord.sim.overlay.prefix.PrefixNode;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A Kademlia node. It has no protocol for repair: every message that it gets updates a bucket. */
public final class KademliaNode extends PrefixNode<KademliaNode> {
  final Kademlia.Parameters parameters;
  final RoutingTable table;

  /** The buckets in whose range it has looked up a key since the last refresh. */
  private final BitSet used = new BitSet();

  private boolean joining;

  KademliaNode(Endpoint endpoint, Kademlia.Parameters parameters) {
    super(endpoint);
    this.parameters = parameters;
    this.table = new RoutingTable(id, parameters.k());
  }

  /** The XOR metric. */
  static Comparator<KademliaNode> byDistanceTo(long key) {
    return (one, other) -> Long.compareUnsigned(one.id ^ key, other.id ^ key);
  }

  /** Answers FIND_NODE. */
  List<KademliaNode> findNode(KademliaNode sender, long key) {
    List<KademliaNode> closest = table.closest(key, parameters.width());
    heardFrom(sender);
    return closest;
  }

  void heardFrom(KademliaNode sender) {
    if (!endpoint.isFrozen()) {
      table.update(sender);
    }
  }

  /**
   * A reply has named a node, which is pinged if its bucket has room. The paper adds only the nodes
   * that a lookup asks, but most of those lie close to one id, and are little better than one.
   */
  void heardOf(KademliaNode named) {
    KBucket bucket = table.bucketOf(named.id);
    if (!endpoint.isFrozen() && bucket.invite(named)) {
      askThen(
          named,
          0,
          () -> {
            named.heardFrom(this);
            return List.of();
          },
          reply -> heardFrom(named),
          bucket::endInvitation);
    }
  }

  /** Whether it has yet to refresh its buckets for the first time. */
  boolean isJoining() {
    return joining;
  }

  /** Looks up its own id, which makes it known to its neighbours, and then fills its buckets. */
  @Override
  protected void join(Supplier<KademliaNode> members, Runnable joined) {
    joining = true;
    heardFrom(members.get());
    NodeLookup.findClosest(
        this,
        id,
        () -> {
          if (entries() == 0) {
            join(members, joined);
          } else {
            joined.run();
            refresh(() -> joining = false);
          }
        });
  }

  @Override
  protected void startUpkeep() {
    endpoint.every(
        parameters.refreshEvery(),
        () -> {
          IntStream.range(0, table.depth()).forEach(index -> pingOldest(table.bucket(index)));
          // Its own id stands for all the empty buckets beyond its closest neighbour's.
          NodeLookup.findClosest(this, id, () -> refresh(() -> {}));
        });
  }

  /** Looks up a random id in each bucket that no lookup has used. */
  private void refresh(Runnable done) {
    List<Integer> idle =
        IntStream.range(0, table.depth()).filter(i -> !used.get(i)).boxed().toList();
    used.clear();
    InParallel.forEach(
        idle,
        (index, ended) ->
            NodeLookup.findClosest(this, table.randomIdIn(index, endpoint.random()), ended),
        done);
  }

  /** Evicts the least recently seen contacts, until one of them answers. */
  private void pingOldest(KBucket bucket) {
    if (!bucket.contacts().isEmpty() && !endpoint.isFrozen()) {
      KademliaNode oldest = bucket.contacts().get(0);
      ping(oldest, () -> heardFrom(oldest), () -> pingOldest(bucket));
    }
  }

  @Override
  protected void lookUp(long key, Mode mode, Consumer<Result<KademliaNode>> done) {
    used.set(table.indexOf(key));
    switch (mode) {
      case ITERATIVE -> NodeLookup.findOwner(this, key, done);
      case RECURSIVE -> super.lookUp(key, mode, done);
    }
  }

  /** The paper has no recursive lookup. Here each node passes it to its closest live contact. */
  @Override
  protected KademliaNode nextHop(Route<KademliaNode> route) {
    List<KademliaNode> path = route.path();
    if (path.size() > 1) {
      heardFrom(path.get(path.size() - 2));
    }
    Comparator<KademliaNode> byDistance = byDistanceTo(route.key());
    KademliaNode best = this;
    for (int index = table.indexOf(route.key()); index < table.depth(); index++) {
      for (KademliaNode contact : table.bucket(index).contacts()) {
        if (byDistance.compare(contact, best) < 0 && !route.avoids(contact)) {
          best = contact;
        }
      }
    }
    return best;
  }

  /** No message is lost here, so one timeout is proof enough. */
  @Override
  protected void onSilent(KademliaNode peer) {
    if (table.indexOf(peer.id) < table.depth()) {
      table.bucketOf(peer.id).evict(peer);
    }
  }

  @Override
  protected int entries() {
    return table.contacts().size();
  }
}

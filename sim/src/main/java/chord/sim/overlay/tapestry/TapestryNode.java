package chord.sim.overlay.tapestry;

import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Route;
import chord.sim.overlay.prefix.Digits;
import chord.sim.overlay.prefix.PrefixNode;
import chord.sim.overlay.prefix.PrefixTable;
import java.util.List;
import java.util.function.Supplier;

/** A Tapestry node's neighbour table, and surrogate routing. */
public final class TapestryNode extends PrefixNode<TapestryNode> {
  /** How far a node's insertion has got. */
  enum Stage {
    /** Some nodes that have a hole for it may not know of it yet. */
    ANNOUNCING,
    /** It routes as a full member, and is still looking for nearer neighbours. */
    CORE,
    INSERTED
  }

  final PrefixTable<TapestryNode> table;
  final Multicast multicast;
  final Heartbeats heartbeats;
  Stage stage = Stage.INSERTED;

  private final Tapestry.Parameters parameters;
  private final Digits digits;

  TapestryNode(Endpoint endpoint, Tapestry.Parameters parameters, Digits digits) {
    super(endpoint);
    this.parameters = parameters;
    this.digits = digits;
    this.table = new PrefixTable<>(id, digits, parameters.slotSize());
    this.multicast = new Multicast(this);
    this.heartbeats = new Heartbeats(this, digits);
  }

  /**
   * Resolves one digit after another. A slot whose neighbours are all dead is taken for a hole, and
   * no later node goes back to its level.
   */
  @Override
  protected TapestryNode nextHop(Route<TapestryNode> route) {
    List<TapestryNode> path = route.path();
    int resolved = path.size() < 2 ? 0 : table.levelOf(path.get(path.size() - 2).id) + 1;
    for (int level = resolved; level < table.levels(); level++) {
      int own = digits.digit(id, level);
      int digit = digits.digit(route.key(), level);
      for (; digit != own; digit = (digit + 1) % digits.base()) {
        for (TapestryNode neighbour : table.slot(level, digit)) {
          if (!route.avoids(neighbour)) {
            return neighbour;
          }
        }
      }
    }
    return this;
  }

  long distanceTo(TapestryNode peer) {
    return distanceTo(peer, parameters.proximity());
  }

  /** Takes the peer as a neighbour if it is nearer than one in its slot, and tells it so. */
  void addIfCloser(TapestryNode peer) {
    long distance = distanceTo(peer);
    if (!endpoint.isFrozen() && table.admits(peer, distance)) {
      table.offer(peer, distance);
      tell(peer, 0, () -> peer.heartbeats.addBackpointer(this));
    }
  }

  @Override
  protected void join(Supplier<TapestryNode> members, Runnable joined) {
    stage = Stage.ANNOUNCING;
    new Insertion(this, members, joined).start();
  }

  @Override
  protected void startUpkeep() {
    endpoint.every(parameters.heartbeatEvery(), heartbeats::nextRound);
  }

  @Override
  protected void onSilent(TapestryNode peer) {
    heartbeats.onFailure(peer);
  }

  @Override
  protected int entries() {
    return table.entries().size();
  }
}

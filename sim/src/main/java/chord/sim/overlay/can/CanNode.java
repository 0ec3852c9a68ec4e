package chord.sim.overlay.can;

import static chord.sim.overlay.Traffic.Purpose.UPKEEP;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.Endpoint;
import chord.sim.overlay.OverlayNode;
import chord.sim.overlay.Route;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node of a CAN. It joins by splitting the zone of a random point. At each change, and once in
 * each period, it sends its neighbours an update with its own zones and theirs. A neighbour whose
 * updates stop is dead, and its zones are taken over.
 */
public final class CanNode extends OverlayNode<CanNode> {
  /**
   * @param seen the version of the receiver's claim that the sender knows
   */
  private record Update(Claim sender, List<Claim> around, int seen) {}

  private static final int PERIODS_UNTIL_DEAD = 2;

  private final Can.Parameters parameters;
  private final Torus torus;
  private final GreedyRouting routing;
  private final BiConsumer<Zone, CanNode> onTransfer;
  private final NeighbourTable neighbours;
  private final Map<CanNode, Takeover> takeovers = new HashMap<>();
  private Claim claim = new Claim(this, List.of(), 0);

  CanNode(
      Endpoint endpoint,
      Can.Parameters parameters,
      Torus torus,
      BiConsumer<Zone, CanNode> onTransfer) {
    super(endpoint);
    this.parameters = parameters;
    this.torus = torus;
    this.routing = new GreedyRouting(parameters, torus);
    this.onTransfer = onTransfer;
    this.neighbours = new NeighbourTable(endpoint);
  }

  @Override
  protected void found() {
    hold(List.of(Zone.WHOLE));
    onTransfer.accept(Zone.WHOLE, this);
  }

  @Override
  protected void join(Supplier<CanNode> members, Runnable joined) {
    new Join(this, parameters.evenSplits(), members, joined).start();
  }

  /** Gives up half of its zone, or a whole one if it has several. */
  Zone split(CanNode newcomer, long point) {
    List<Zone> zones = claim.zones();
    Zone given =
        zones.size() == 1
            ? zones.get(0).halfToward(point)
            : Collections.min(zones, Comparator.comparing(z -> torus.distance(List.of(z), point)));
    hold(Zone.minus(zones, List.of(given)));
    onTransfer.accept(given, newcomer);
    return given;
  }

  void hold(List<Zone> zones) {
    claim = new Claim(this, zones, claim.version() + 1);
  }

  /** Adds zones, and greets those that may be around them. */
  void grow(List<Zone> more, List<Claim> around) {
    hold(Zone.merged(Zone.concat(claim.zones(), more)));
    around.stream().filter(this::isNews).forEach(neighbours::addHearsay);
    announce();
  }

  @Override
  protected void startUpkeep() {
    long began = endpoint.nanoTime();
    Duration patience = parameters.updateEvery().multipliedBy(PERIODS_UNTIL_DEAD);
    endpoint.every(
        parameters.updateEvery(),
        () -> {
          neighbours.silent(patience, began).forEach(this::onSilent);
          announce();
          searchGap();
        });
  }

  /** Those that are neighbours no longer are told so, and then forgotten. */
  void announce() {
    List<Claim> around = neighbours.confirmedClaims();
    neighbours.claims().forEach(neighbour -> sendUpdate(neighbour.node(), around));
    neighbours.retain(this::touches);
  }

  private void sendUpdate(CanNode to, List<Claim> around) {
    send(to, new Update(claim, around, neighbours.versionOf(to)));
  }

  private void send(CanNode to, Update update) {
    int ids = update.sender().zones().size() + Claim.ids(update.around());
    endpoint.send(to.endpoint, UPKEEP, ids, () -> to.onUpdate(update));
  }

  private void onUpdate(Update update) {
    Claim sender = update.sender();
    if (claim.version() == 0 || sender.version() < neighbours.versionOf(sender.node())) {
      return;
    }
    if (touches(sender)) {
      neighbours.confirm(sender, update.around());
      yieldTo(sender);
    } else {
      neighbours.remove(sender.node());
    }
    if (update.seen() != claim.version()) {
      send(sender.node(), new Update(claim, neighbours.confirmedClaims(), sender.version()));
    }
    update.around().stream().filter(this::isNews).forEach(this::greet);
  }

  /** Hearsay is kept only where nothing better is known. If it is of a dead node, it expires. */
  private void greet(Claim stranger) {
    if (!unheldPartOf(stranger).isEmpty()) {
      neighbours.addHearsay(stranger);
    }
    sendUpdate(stranger.node(), neighbours.confirmedClaims());
  }

  /** After overlapping joins or deaths, no neighbour may know who is across some of the border. */
  private void searchGap() {
    Consumer<CanNode> greet = owner -> sendUpdate(owner, neighbours.confirmedClaims());
    if (takeovers.isEmpty()) {
      torus
          .gap(claim.zones(), neighbours.zones())
          .ifPresent(key -> findOwner(this, key, greet, () -> {}));
    }
  }

  /** Two takeovers that knew nothing of each other may claim one zone. The lower id keeps it. */
  private void yieldTo(Claim rival) {
    List<Zone> kept = Zone.minus(claim.zones(), rival.zones());
    if (rival.node().id < id && !kept.equals(claim.zones())) {
      Zone.minus(claim.zones(), kept).forEach(lost -> onTransfer.accept(lost, rival.node()));
      hold(kept);
      announce();
      if (kept.isEmpty()) {
        join(rival::node, () -> {});
      }
    }
  }

  @Override
  protected void onSilent(CanNode peer) {
    NeighbourTable.Entry dead = neighbours.remove(peer);
    if (dead != null) {
      Takeover takeover = new Takeover(this, dead);
      takeovers.put(peer, takeover);
      takeover.start();
    }
  }

  void onTakeover(CanNode dead, Claim bidder) {
    onSilent(dead);
    Takeover takeover = takeovers.get(dead);
    if (takeover != null) {
      takeover.onBid(bidder);
    }
  }

  void takeOver(List<Zone> zones, List<Claim> around) {
    zones.forEach(zone -> onTransfer.accept(zone, this));
    grow(zones, around);
  }

  void endTakeover(CanNode dead) {
    takeovers.remove(dead);
  }

  boolean isTakingOver(long key) {
    return !takeovers.isEmpty() && takeovers.values().stream().anyMatch(it -> it.isFor(key));
  }

  /** The part of a claim on this node's border that neither it nor another neighbour holds. */
  List<Zone> unheldPartOf(Claim other) {
    return Zone.minus(other.zones(), Zone.concat(claim.zones(), neighbours.zones())).stream()
        .filter(zone -> torus.touch(zone, claim.zones()))
        .toList();
  }

  private boolean isNews(Claim other) {
    CanNode node = other.node();
    return !node.equals(this)
        && touches(other)
        && !neighbours.contains(node)
        && !takeovers.containsKey(node);
  }

  private boolean touches(Claim other) {
    return torus.touch(claim.zones(), other.zones());
  }

  void findOwner(CanNode first, long key, Consumer<CanNode> found, Runnable failed) {
    Route.follow(
        this,
        first,
        key,
        Mode.RECURSIVE,
        UPKEEP,
        route -> Optional.ofNullable(route.result().owner()).ifPresentOrElse(found, failed));
  }

  @Override
  protected @Nullable CanNode nextHop(Route<CanNode> route) {
    return claim.holds(route.key()) ? this : routing.nextHop(this, route);
  }

  @Override
  protected int entries() {
    return neighbours.claims().size();
  }

  @Override
  protected long ownKey() {
    return claim.zones().isEmpty() ? id : claim.zones().get(0).first();
  }

  Claim claim() {
    return claim;
  }

  NeighbourTable neighbours() {
    return neighbours;
  }
}

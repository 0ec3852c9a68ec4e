package chord.sim.overlay.can;

import chord.sim.overlay.Endpoint;
import chord.sim.overlay.Traffic.Purpose;
import java.time.Duration;
import java.util.List;

/**
 * One node's part in the contest for a dead neighbour's zones (section 2.3 of the paper). Each
 * neighbour sets a timer that grows with its own volume, and then sends TAKEOVER to the others. The
 * smallest wins. The contest is held again until the zones on this node's border have holders,
 * since a winner may die too.
 */
final class Takeover {
  private static final Duration LONGEST_TIMER = Endpoint.TIMEOUT.multipliedBy(2);

  /** Long enough for a rival's timer, its bid, and the news that it has won. */
  private static final Duration ROUND = LONGEST_TIMER.multipliedBy(2);

  private final CanNode node;
  private final Claim dead;
  private final List<Claim> rivals;
  private long outbidUntil;

  Takeover(CanNode node, NeighbourTable.Entry dead) {
    this.node = node;
    this.dead = dead.claim();
    this.rivals = dead.around().stream().filter(rival -> !rival.node().equals(node)).toList();
  }

  void start() {
    double volume = node.claim().volume();
    double share = volume / (volume + dead.volume());
    node.endpoint.after(Duration.ofNanos((long) (share * LONGEST_TIMER.toNanos())), this::bid);
  }

  boolean isFor(long key) {
    return dead.holds(key);
  }

  void onBid(Claim rival) {
    if (Claim.SMALLEST_FIRST.compare(rival, node.claim()) < 0) {
      outbidUntil = node.endpoint.nanoTime() + ROUND.toNanos();
    } else if (!node.unheldPartOf(dead).isEmpty()) {
      sendBid(rival.node());
    }
  }

  private void bid() {
    if (node.unheldPartOf(dead).isEmpty()) {
      node.endTakeover(dead.node());
      return;
    }
    if (!isOutbid()) {
      rivals.forEach(rival -> sendBid(rival.node()));
      node.endpoint.after(Endpoint.TIMEOUT, this::takeUnlessOutbid);
    }
    node.endpoint.after(ROUND, this::bid);
  }

  private void takeUnlessOutbid() {
    List<Zone> unheld = node.unheldPartOf(dead);
    if (!isOutbid() && !unheld.isEmpty()) {
      node.takeOver(unheld, rivals);
    }
  }

  private void sendBid(CanNode to) {
    Claim own = node.claim();
    node.endpoint.send(to.endpoint, Purpose.UPKEEP, 2, () -> to.onTakeover(dead.node(), own));
  }

  private boolean isOutbid() {
    return node.endpoint.nanoTime() < outbidUntil;
  }
}

package chord.core.ring.maintenance;

import static java.util.Objects.requireNonNullElse;

import chord.core.id.Arc;
import chord.core.id.NodeId;
import chord.core.id.Point;
import chord.core.id.Position;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Picks a joiner's positions so that all nodes' shares come out in proportion to their weights.
 *
 * <p>It lowers the sum of share²/weight over the joiner and the nodes that it takes from. That sum
 * is least when share/weight is the same for all, and it falls most by taking from the fullest, so
 * nobody needs to know the size of the ring.
 *
 * <p>Each node has two shares in the sum. One is of the arcs that it owns. The other is of the ring
 * that the positions of its zone would make by themselves: a zone's copy of a key is on its first
 * node from the key on, so that share says how many copies the node holds.
 */
final class PositionBalancer {
  /** One node's share of one of the two rings. */
  private static final class Holder {
    double share;
    int weight;

    double growthBy(double more) {
      return (2 * share + more) * more / weight;
    }
  }

  /** An arc, of which the joiner gets all up to its last position there. */
  private static final class Cut {
    final Holder owner;
    final Holder joiner;
    final List<Double> depths = new ArrayList<>();
    double taken;

    Cut(Holder owner, Holder joiner) {
      this.owner = owner;
      this.joiner = joiner;
    }

    void recount() {
      double deepest = depths.stream().max(Double::compare).orElse(0.0);
      joiner.share += deepest - taken;
      owner.share -= deepest - taken;
      taken = deepest;
    }
  }

  /** What a candidate position would take of one arc, {@code depth} into it. */
  private record Claim(Cut cut, double depth) {
    double growth() {
      double moved = Math.max(0, depth - cut.taken);
      return cut.joiner.growthBy(moved) + cut.owner.growthBy(-moved);
    }
  }

  /** A candidate position, with its claim on each of the rings. */
  private record Offer(int index, List<Claim> claims) {
    double growth() {
      double sum = 0;
      for (Claim claim : claims) {
        sum += claim.growth();
      }
      return sum;
    }
  }

  /** An arc that its owner has reported. */
  private record Owned(Arc arc, Cut cut) {}

  /** How often each pick is taken back and made again, in the light of all the others. */
  private static final int REVISIONS = 2;

  /** How much more an uneven share of the copies counts than an uneven share of the arcs. */
  private static final double COPIES_OVER_ARCS = 2;

  private final NavigableMap<Point, Owned> arcsByEnd = new TreeMap<>();
  private final NavigableMap<Point, Cut> zoneCuts = new TreeMap<>();
  private final List<Offer> offers = new ArrayList<>();
  private final List<Offer> picked = new ArrayList<>();
  private final Holder joiner = new Holder();
  private final Holder joinerInZone = new Holder();

  /** Brings shares of the zone's ring to the scale of shares of the whole one. */
  private final double zoneScale;

  /**
   * Takes the ring as it is without the joiner.
   *
   * @param arcs all the arcs of each node that the joiner might take from
   * @param zone those of the nodes that make up the joiner's zone
   */
  PositionBalancer(Map<NodeId, List<Arc>> arcs, List<NodeId> zone) {
    for (List<Arc> own : arcs.values()) {
      Holder owner = new Holder();
      owner.share = own.stream().mapToDouble(Arc::share).sum();
      owner.weight = Math.max(1, own.size());
      own.forEach(arc -> arcsByEnd.put(arc.to(), new Owned(arc, new Cut(owner, joiner))));
    }
    double owned = 0;
    for (NodeId node : zone) {
      List<Arc> own = arcs.getOrDefault(node, List.of());
      Holder holder = new Holder();
      holder.weight = own.size();
      for (Arc arc : own) {
        zoneCuts.put(arc.to(), new Cut(holder, joinerInZone));
        owned += arc.share();
      }
    }
    zoneScale = COPIES_OVER_ARCS * owned;
    zoneCuts.forEach((end, cut) -> cut.owner.share += zoneDepth(end));
  }

  /** Adds a position that the joiner might take, unless its owner is not known. */
  void addCandidate(Position candidate) {
    Point point = candidate.point();
    Owned place = arcsByEnd.isEmpty() ? null : point.successorIn(arcsByEnd);
    if (place != null && place.arc().contains(point)) {
      List<Claim> claims = new ArrayList<>();
      claims.add(new Claim(place.cut(), new Arc(place.arc().from(), point).share()));
      if (!zoneCuts.isEmpty()) {
        claims.add(new Claim(point.successorIn(zoneCuts), zoneDepth(point)));
      }
      offers.add(new Offer(candidate.index(), claims));
    }
  }

  /** How far the point lies past the last position of the zone before it. */
  private double zoneDepth(Point point) {
    Point before = requireNonNullElse(zoneCuts.lowerKey(point), zoneCuts.lastKey());
    return zoneScale * new Arc(before, point).share();
  }

  /** How many candidates there are to choose from. */
  int candidates() {
    return offers.size();
  }

  /** The kept indices, and then the best others; fewer than {@code count} if candidates run out. */
  List<Integer> choose(List<Integer> kept, int count) {
    offers.stream().filter(offer -> kept.contains(offer.index())).toList().forEach(this::pick);
    int fixed = picked.size();
    // The weight grows with the picks, or the first few would try to make up the whole share.
    for (int weight = kept.size() + 1; weight <= count && !offers.isEmpty(); weight++) {
      joiner.weight = weight;
      joinerInZone.weight = weight;
      pickBest();
    }
    for (int left = REVISIONS * (picked.size() - fixed); left > 0; left--) {
      takeBack(picked.remove(fixed));
      pickBest();
    }
    List<Integer> indices = new ArrayList<>(kept);
    picked.subList(fixed, picked.size()).forEach(offer -> indices.add(offer.index()));
    return indices;
  }

  private void pickBest() {
    pick(offers.stream().min(Comparator.comparingDouble(Offer::growth)).orElseThrow());
  }

  private void pick(Offer offer) {
    offers.remove(offer);
    picked.add(offer);
    for (Claim claim : offer.claims()) {
      claim.cut().depths.add(claim.depth());
      claim.cut().recount();
    }
  }

  private void takeBack(Offer offer) {
    offers.add(offer);
    for (Claim claim : offer.claims()) {
      claim.cut().depths.remove(Double.valueOf(claim.depth()));
      claim.cut().recount();
    }
  }
}

package chord.core.ring.maintenance;

import chord.core.id.Position;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Picks a joiner's positions so that all nodes' shares come out in proportion to their weights. It
 * greedily lowers the sum of the unevenness of several kinds of {@link Shares}.
 */
final class PositionBalancer {
  /** A candidate position, with what it would gain of each kind of share. */
  private record Offer(int index, List<Shares.Gain> gains) {
    double growth() {
      double sum = 0;
      for (Shares.Gain gain : gains) {
        sum += gain.growth();
      }
      return sum;
    }
  }

  /** How often each pick is taken back and made again, in the light of all the others. */
  private static final int REVISIONS = 2;

  private final List<Shares> kinds;
  private final List<Offer> offers = new ArrayList<>();
  private final List<Offer> picked = new ArrayList<>();

  PositionBalancer(List<Shares> kinds) {
    this.kinds = kinds;
  }

  /** Adds a position that the joiner might take, unless its owner is not known. */
  void addCandidate(Position candidate) {
    List<Shares.Gain> gains = new ArrayList<>();
    for (Shares shares : kinds) {
      Shares.Gain gain = shares.gainAt(candidate.point());
      if (gain == null) {
        return;
      }
      gains.add(gain);
    }
    offers.add(new Offer(candidate.index(), gains));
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
      for (Shares shares : kinds) {
        shares.weighJoiner(weight);
      }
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
    offer.gains().forEach(Shares.Gain::take);
  }

  private void takeBack(Offer offer) {
    offers.add(offer);
    offer.gains().forEach(Shares.Gain::giveBack);
  }
}

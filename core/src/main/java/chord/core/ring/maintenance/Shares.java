package chord.core.ring.maintenance;

import static java.util.Objects.requireNonNullElse;

import chord.core.id.Arc;
import chord.core.id.Point;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The share of a ring that each node holds, if each point is held by the first few nodes from it
 * on, and how a joiner's positions would change that.
 *
 * <p>Its <em>unevenness</em> is the sum of share²/weight. That sum is least when share/weight is
 * the same for all, and it falls most by taking from the fullest, so nobody needs to know the size
 * of the ring.
 */
final class Shares {
  private static final class Holder {
    double share;
    int weight;

    double growthBy(double more) {
      return (2 * share + more) * more / weight;
    }
  }

  /** An arc, of which the joiner takes the last holder's place, up to its deepest claim there. */
  private static final class Cut {
    final Arc arc;
    final Holder owner;
    final List<Double> depths = new ArrayList<>();
    Holder last;
    double taken;

    Cut(Arc arc, Holder owner) {
      this.arc = arc;
      this.owner = owner;
      this.last = owner;
    }
  }

  private record Claim(Cut cut, double depth) {}

  private final NavigableMap<Point, Cut> cutsByEnd = new TreeMap<>();
  private final Holder joiner = new Holder();
  private final int copies;
  private final double scale;

  /**
   * Takes the ring as it is without the joiner.
   *
   * @param arcs all the arcs of each node that the joiner might take from. With several copies,
   *     those must be the whole ring, and at least as many nodes.
   * @param scale what each share is multiplied by
   */
  Shares(Collection<List<Arc>> arcs, int copies, double scale) {
    this.copies = copies;
    this.scale = scale;
    for (List<Arc> own : arcs) {
      Holder owner = new Holder();
      owner.weight = own.size();
      own.forEach(arc -> cutsByEnd.put(arc.to(), new Cut(arc, owner)));
    }
    for (Cut cut : cutsByEnd.values()) {
      Set<Holder> holders = new HashSet<>();
      Cut next = cut;
      for (int left = cutsByEnd.size(); left > 0 && holders.size() < copies; left--) {
        if (holders.add(next.owner)) {
          next.owner.share += scale * cut.arc.share();
          cut.last = next.owner;
        }
        next = next.arc.to().next().successorIn(cutsByEnd);
      }
    }
  }

  void weighJoiner(int weight) {
    joiner.weight = weight;
  }

  /** What a position of the joiner's would take; null if its owner is not known. */
  @Nullable Gain gainAt(Point point) {
    Cut cut = cutsByEnd.isEmpty() ? null : point.successorIn(cutsByEnd);
    if (cut == null || !cut.arc.contains(point)) {
      return null;
    }
    List<Claim> claims = new ArrayList<>();
    claims.add(new Claim(cut, scale * new Arc(cut.arc.from(), point).share()));
    Set<Holder> between = new HashSet<>();
    for (int left = cutsByEnd.size() - 1; left > 0; left--) {
      cut = before(cut);
      if (between.add(cut.owner) && between.size() == copies) {
        break;
      }
      claims.add(new Claim(cut, scale * cut.arc.share()));
    }
    return new Gain(claims);
  }

  private Cut before(Cut cut) {
    return requireNonNullElse(cutsByEnd.lowerEntry(cut.arc.to()), cutsByEnd.lastEntry()).getValue();
  }

  /** What one position takes: a part of its own arc and, with several copies, some before it. */
  final class Gain {
    private final List<Claim> claims;

    private Gain(List<Claim> claims) {
      this.claims = claims;
    }

    /** About how much taking it would add to the unevenness. */
    double growth() {
      double gained = 0;
      double growth = 0;
      for (Claim claim : claims) {
        double moved = Math.max(0, claim.depth() - claim.cut().taken);
        gained += moved;
        growth += claim.cut().last.growthBy(-moved);
      }
      return joiner.growthBy(gained) + growth;
    }

    void take() {
      for (Claim claim : claims) {
        claim.cut().depths.add(claim.depth());
        recount(claim.cut());
      }
    }

    void giveBack() {
      for (Claim claim : claims) {
        claim.cut().depths.remove(Double.valueOf(claim.depth()));
        recount(claim.cut());
      }
    }

    private void recount(Cut cut) {
      double deepest = cut.depths.stream().max(Double::compare).orElse(0.0);
      joiner.share += deepest - cut.taken;
      cut.last.share -= deepest - cut.taken;
      cut.taken = deepest;
    }
  }
}

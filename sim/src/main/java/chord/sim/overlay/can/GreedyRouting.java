package chord.sim.overlay.can;

import chord.sim.overlay.Route;
import org.jspecify.annotations.Nullable;

/** Picks the neighbour that takes a route nearest to its key (section 2.1 of the paper). */
record GreedyRouting(Can.Parameters parameters, Torus torus) {
  /** The paper floods until it finds a nearer node. A detour searches along one path instead. */
  private static final int MOST_DETOURS = 32;

  /** For a node that does not hold the key. Null if there is no way on. */
  @Nullable CanNode nextHop(CanNode from, Route<CanNode> route) {
    double here = torus.distance(from.claim().zones(), route.key());
    CanNode best = null;
    double bestScore = Double.NEGATIVE_INFINITY;
    boolean holderIsDead = from.isTakingOver(route.key());
    for (NeighbourTable.Entry entry : from.neighbours().entries()) {
      Claim claim = entry.claim();
      if (route.avoids(claim.node())) {
        holderIsDead |= claim.holds(route.key());
      } else if (claim.holds(route.key()) && !route.path().contains(claim.node())) {
        return claim.node();
      } else {
        double score = score(from, claim, here - torus.distance(claim.zones(), route.key()));
        if (score > bestScore && !route.path().contains(claim.node())) {
          best = claim.node();
          bestScore = score;
        }
      }
    }
    boolean goesOn = bestScore > 0 || (parameters.detours() && route.countDetour() <= MOST_DETOURS);
    return goesOn && !holderIsDead ? best : null;
  }

  private double score(CanNode from, Claim next, double progress) {
    return parameters.proximity() && progress > 0
        ? progress / Math.max(1, from.endpoint.distanceTo(next.node().endpoint))
        : progress;
  }
}

package chord.sim.overlay.can;

import java.util.Comparator;
import java.util.List;

/**
 * The zones that a node holds. That is one, unless it has taken over from dead neighbours.
 *
 * @param version grows with each change, since updates may overtake one another
 */
record Claim(CanNode node, List<Zone> zones, int version) {
  static final Comparator<Claim> SMALLEST_FIRST =
      Comparator.comparingDouble(Claim::volume).thenComparingLong(claim -> claim.node().id);

  double volume() {
    return zones.stream().mapToDouble(Zone::volume).sum();
  }

  boolean holds(long key) {
    for (Zone zone : zones) {
      if (zone.contains(key)) {
        return true;
      }
    }
    return false;
  }

  /** Its size in a message. */
  int ids() {
    return 1 + zones.size();
  }

  static int ids(List<Claim> claims) {
    return claims.stream().mapToInt(Claim::ids).sum();
  }
}

package chord.core.placement;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Says which nodes should hold an arc: the first from its owner on such that losing any one zone
 * leaves a majority of the copies and, within that, losing any one machine does. Where the ring has
 * too few zones or machines, it takes the first nodes that come closest.
 *
 * <p>Each machine lies within one zone, so the {@link #crowding} of a group is a convex function on
 * nested sets. Three facts follow, and the rest of the code relies on them:
 *
 * <ul>
 *   <li>Picking the best node, one at a time, gives the best group, and it includes the owner.
 *   <li>A node that is not wanted among some nodes is not wanted once others come before them. So a
 *       successor list that has the wanted nodes of its position serves its predecessor too.
 *   <li>Swaps of one member, none of which adds to the crowding, lead from any group to the best.
 * </ul>
 */
public final class Spread {
  /** Each weight is more than all lesser ones can add up to. */
  private static final int ZONE_WEIGHT = 100_000;

  private static final int MACHINE_WEIGHT = 100;

  private Spread() {}

  /**
   * The nodes that should hold an arc, in ring order.
   *
   * @param fromOwner each position's node, in ring order from the arc's owner. It is read only as
   *     far as is needed.
   */
  public static List<Peer> wanted(Iterator<Peer> fromOwner, int replicas) {
    List<Peer> wanted = new ArrayList<>();
    List<Peer> met = new ArrayList<>();
    Set<NodeId> ids = new HashSet<>();
    while (wanted.size() < replicas && fromOwner.hasNext()) {
      Peer node = fromOwner.next();
      if (ids.add(node.id())) {
        met.add(node);
        if (addedCrowding(wanted, node, replicas) == 0) {
          wanted.add(node);
        }
      }
    }
    while (wanted.size() < Math.min(replicas, met.size())) {
      wanted.add(leastCrowding(wanted, met, replicas));
    }
    met.removeIf(node -> !node.isAmong(wanted));
    return met;
  }

  /**
   * The wanted nodes, and for each the one that would be wanted in its place. Whoever knows these
   * can replace a node that leaves at once, and with the right one.
   */
  public static List<Peer> wantedWithSpares(List<Peer> fromOwner, int replicas) {
    List<Peer> wanted = wanted(fromOwner.iterator(), replicas);
    List<Peer> all = new ArrayList<>(wanted);
    for (Peer leaver : wanted) {
      List<Peer> rest = new ArrayList<>(fromOwner);
      rest.removeIf(leaver::is);
      for (Peer node : wanted(rest.iterator(), replicas)) {
        if (!node.isAmong(all)) {
          all.add(node);
        }
      }
    }
    return all;
  }

  /**
   * What {@link #wanted} gives for each position of a whole ring, in time linear in its size.
   *
   * @param ring each position's node, in ring order
   */
  public static List<List<Peer>> wantedAround(List<Peer> ring, int replicas) {
    List<List<Peer>> all = new ArrayList<>();
    List<Peer> ahead = wanted(ring.iterator(), replicas);
    for (int i = ring.size() - 1; i >= 0; i--) {
      List<Peer> fromOwner = new ArrayList<>(ahead);
      fromOwner.add(0, ring.get(i));
      ahead = wanted(fromOwner.iterator(), replicas);
      all.add(ahead);
    }
    Collections.reverse(all);
    return all;
  }

  /**
   * How far the members are from being spread out; lower is better. It is zero if no zone and no
   * machine has more of them than a group of {@code replicas} can lose, or than one.
   */
  public static int crowding(List<Peer> members, int replicas) {
    int sum = 0;
    for (int i = 0; i < members.size(); i++) {
      sum += addedCrowding(members.subList(0, i), members.get(i), replicas);
    }
    return sum;
  }

  /**
   * Whether the wanted nodes among these are always just the first. So they are if any two crowd
   * each other alike, as when all are on one machine, or each is on its own.
   */
  public static boolean followsRingOrder(List<Peer> nodes) {
    Set<Integer> crowdings = new HashSet<>();
    for (int i = 0; i < nodes.size(); i++) {
      for (int j = 0; j < i; j++) {
        crowdings.add(addedCrowding(List.of(nodes.get(i)), nodes.get(j), 1));
      }
    }
    return crowdings.size() <= 1;
  }

  /** The first of the other nodes that adds least to the crowding of the members. */
  private static Peer leastCrowding(List<Peer> members, List<Peer> nodes, int replicas) {
    Peer best = nodes.get(0);
    int least = Integer.MAX_VALUE;
    for (Peer node : nodes) {
      int added = node.isAmong(members) ? least : addedCrowding(members, node, replicas);
      if (added < least) {
        best = node;
        least = added;
      }
    }
    return best;
  }

  /**
   * A copy too many in a zone costs most, and then one on a machine. Last, each in a zone costs a
   * little more than the one before, which evens zones out unless that crowds a machine. A machine
   * in no zone counts as a zone of its own: as one large zone, such nodes would push a copy of
   * every key onto the first node that is given a zone.
   */
  private static int addedCrowding(List<Peer> members, Peer node, int replicas) {
    int inZone = 1;
    int onMachine = 1;
    for (Peer member : members) {
      if (member.zone().equals(node.zone())) {
        boolean sameMachine = member.machine().equals(node.machine());
        inZone += sameMachine || node.location().hasZone() ? 1 : 0;
        onMachine += sameMachine ? 1 : 0;
      }
    }
    int allowed = Math.max(1, (replicas - 1) / 2);
    int zoneExcess = Math.max(0, inZone - allowed);
    return ZONE_WEIGHT * Math.min(1, zoneExcess)
        + MACHINE_WEIGHT * Math.max(0, onMachine - allowed)
        + zoneExcess;
  }
}

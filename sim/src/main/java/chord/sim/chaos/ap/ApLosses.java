package chord.sim.chaos.ap;

import chord.core.ap.Siblings;
import chord.core.ap.SiblingsFormat;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.sim.chaos.fault.LostDisks;
import chord.sim.cluster.ApAudit;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import chord.sim.world.Disk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Looks at the disks when one is lost, and before a recovery, and excuses just the writes that have
 * no durable copy left.
 *
 * @param keys a live view
 */
record ApLosses(Cluster cluster, LostDisks losses, Bequests bequests, List<ApKey> keys) {
  /** A hinted write goes with its last hint, unless a quorum of the key's copies has it. */
  void onLostDisks(Machine lost) {
    for (Disk disk : lost.disks()) {
      Map<Key, Siblings> hints = disk.inspect(ApAudit::hintsIn);
      for (ApKey key : keys) {
        Siblings hint = hints.get(key.key);
        if (hint != null) {
          Set<String> destroyed = new HashSet<>(ApAudit.values(hint));
          destroyed.removeAll(inHints(keepers(lost, key.key), key.key));
          destroyed.removeAll(onQuorum(key.key));
          key.history.onHintLost(destroyed::contains);
        }
      }
    }
  }

  /** A recovery must keep the newest of a key's surviving records, and all hints. */
  void onLostMajority(List<Range> ranges) {
    List<KeyRecord> surviving = losses.surviving();
    for (ApKey key : keys) {
      if (ranges.stream().anyMatch(range -> range.contains(key.key.point()))) {
        Set<String> kept =
            inHints(cluster.machines().stream().map(Machine::disk).toList(), key.key);
        surviving.stream()
            .filter(record -> record.key().equals(key.key))
            .reduce((a, b) -> b.stamp().isAfter(a.stamp()) ? b : a)
            .ifPresent(newest -> kept.addAll(ApAudit.values(SiblingsFormat.of(newest))));
        key.history.onMajorityLost(value -> !kept.contains(value));
      }
    }
  }

  /** The disks that must keep their hints of the key. That holds for a store set aside too. */
  private List<Disk> keepers(Machine lost, Key key) {
    return cluster.machines().stream()
        .filter(machine -> !bequests.hasPassedOn(machine, lost, key))
        .flatMap(machine -> machine.disks().stream())
        .toList();
  }

  private static Set<String> inHints(List<Disk> disks, Key key) {
    Set<String> values = new HashSet<>();
    for (Disk disk : disks) {
      Map<Key, Siblings> hints = disk.inspectSynced(ApAudit::hintsIn);
      values.addAll(ApAudit.values(hints.getOrDefault(key, Siblings.NONE)));
    }
    return values;
  }

  private Set<String> onQuorum(Key key) {
    Group group = cluster.newestGroups().get(key.point());
    if (group == null) {
      return Set.of();
    }
    Map<String, List<Peer>> holders = new HashMap<>();
    for (Peer member : group.members()) {
      cluster.machines().stream()
          .filter(machine -> machine.is(member) && !losses.isLost(member))
          .flatMap(machine -> machine.syncedRecords().stream())
          .filter(record -> record.key().equals(key))
          .flatMap(record -> ApAudit.values(SiblingsFormat.of(record)).stream())
          .forEach(value -> holders.computeIfAbsent(value, v -> new ArrayList<>()).add(member));
    }
    holders.values().removeIf(members -> !group.isQuorum(members));
    return holders.keySet();
  }
}

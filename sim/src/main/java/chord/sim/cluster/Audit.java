package chord.sim.cluster;

import chord.core.id.NodeId;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * Checks the disks of a ring at rest directly, so that a node's wrong report of its health hides
 * nothing.
 */
public final class Audit {
  private record Copy(Machine machine, KeyRecord record) {}

  private Audit() {}

  /**
   * What is wrong, if anything: every key must have R equal copies on the right nodes, and no more.
   */
  public static List<String> problems(Cluster cluster) {
    return problems(cluster, Long.MAX_VALUE);
  }

  /** The same, but a value may stay if its deadline is after this time. */
  public static List<String> problems(Cluster cluster, long horizon) {
    List<Machine> machines = cluster.machines();
    List<String> problems = new ArrayList<>(cluster.health().problems());
    machines.stream()
        .filter(m -> m.node() == null || m.isDeparting())
        .forEach(machine -> problems.add(machine + " is not serving"));
    machines.stream()
        .filter(m -> m.isRelay() && !isAttached(m, machines))
        .forEach(relay -> problems.add(relay + " is a relay that no survey would find"));
    if (!problems.isEmpty()) {
      return problems;
    }
    Map<Key, List<Copy>> copies = new TreeMap<>();
    for (Machine machine : machines) {
      List<KeyRecord> records = machine.records();
      CountAudit.check(machine, records, problems);
      new IndexAudit(machine, records).check(problems);
      for (KeyRecord record : records) {
        copies
            .computeIfAbsent(record.key(), key -> new ArrayList<>())
            .add(new Copy(machine, record));
      }
    }
    PlacementAudit placement = new PlacementAudit(cluster);
    problems.addAll(placement.problems());
    // An always-writable key's record outlives its values by a day.
    long now = Math.min(horizon, cluster.world().wallMillis());
    copies.forEach(
        (key, found) -> {
          long dueBy = key.space() == Key.ALWAYS_WRITABLE ? now : horizon;
          check(key, found, placement.holders(key.point()), dueBy, problems);
        });
    return problems;
  }

  /**
   * The ranges that no protocol could serve, because their newest group has no quorum without the
   * dead machines' disks. A node that has left is no excuse: it should be in no group.
   */
  public static RangeMap<Group> withoutQuorum(Cluster cluster, List<Machine> dead) {
    Set<NodeId> gone = new HashSet<>();
    dead.stream().map(Machine::id).filter(Objects::nonNull).forEach(gone::add);
    List<Machine> living = cluster.machines().stream().filter(m -> !gone.contains(m.id())).toList();
    RangeMap<Group> newest = new RangeMap<>();
    RangeMap<Group> stuck = new RangeMap<>();
    // A group that only dead disks know of may or may not have been chosen, so both cases count.
    for (List<Machine> disks : List.of(living, dead)) {
      disks.forEach(machine -> machine.addGroupsTo(newest));
      for (Run<Group> run : newest.runs()) {
        Group group = run.value();
        if (!group.isQuorum(
            group.members().stream().filter(peer -> !gone.contains(peer.id())).toList())) {
          stuck.put(run.range(), group);
        }
      }
    }
    return stuck;
  }

  private static boolean isAttached(Machine relay, List<Machine> machines) {
    return machines.stream()
        .filter(machine -> !machine.isRelay())
        .map(Machine::node)
        .filter(Objects::nonNull)
        .flatMap(member -> member.report().attached().stream())
        .anyMatch(relay::is);
  }

  private static void check(
      Key key, List<Copy> copies, List<Machine> wanted, long horizon, List<String> problems) {
    List<Machine> holders = copies.stream().map(Copy::machine).toList();
    if (holders.size() != wanted.size() || !wanted.containsAll(holders)) {
      problems.add(key + " is on " + holders + " but belongs on " + wanted);
    } else if (copies.stream().map(Copy::record).distinct().count() > 1) {
      problems.add(
          key
              + " has unequal copies on "
              + holders
              + ", stamped "
              + copies.stream().map(copy -> copy.record().stamp()).toList());
    } else if (copies.get(0).record().isUnfinished()) {
      problems.add(key + " still has an intent, or a decision with no deadline, on " + holders);
    } else if (isDueBy(copies.get(0).record(), horizon)) {
      problems.add(key + " still has a tombstone, or a value with a deadline, on " + holders);
    }
  }

  private static boolean isDueBy(KeyRecord record, long horizon) {
    return record.needsUpkeep()
        && (record.value() == null || record.value().expiresAt() <= horizon);
  }
}

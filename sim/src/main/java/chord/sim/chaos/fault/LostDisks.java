package chord.sim.chaos.fault;

import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.sim.cluster.Audit;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The disks that have been destroyed, and the ranges that are beyond saving because of it. */
public final class LostDisks {
  private final Cluster cluster;
  private final List<Machine> lost = new ArrayList<>();
  private Consumer<Machine> onLoss = machine -> {};

  public LostDisks(Cluster cluster) {
    this.cluster = cluster;
  }

  /**
   * Tells the listener of each loss, once it has happened, and gives the machine with its disks as
   * they were.
   */
  public void onLoss(Consumer<Machine> listener) {
    onLoss = listener;
  }

  /** The machine must have served, and be down or cut off. */
  public void destroy(Machine machine) {
    cluster.remove(machine);
    lost.add(machine);
    onLoss.accept(machine);
  }

  /** Counts a store as lost while its machine goes on. The copy is of the store as it last was. */
  void writeOff(Machine copy) {
    lost.add(copy);
    onLoss.accept(copy);
  }

  public boolean any() {
    return !lost.isEmpty();
  }

  public boolean isLost(Peer node) {
    return lost.stream().anyMatch(machine -> machine.is(node));
  }

  /** Whether every range would keep a quorum without this machine's disk. */
  boolean canSpare(Machine machine) {
    return doomed(Stream.concat(lost.stream(), Stream.of(machine)).toList()).isEmpty();
  }

  /**
   * The ranges whose newest group has no quorum of surviving disks. No protocol could serve them.
   */
  public List<Range> doomed() {
    return lost.isEmpty() ? List.of() : doomed(lost);
  }

  /**
   * Where a recovery may lose writes: the doomed ranges, and the point of each other key that holds
   * an intent whose decision is in one. That transaction may have committed, and yet be dropped.
   */
  public List<Range> atRisk() {
    List<Range> doomed = doomed();
    Predicate<Key> isDoomed = key -> doomed.stream().anyMatch(range -> range.contains(key.point()));
    Stream<Range> torn =
        surviving().stream()
            .filter(r -> r.intent() != null && isDoomed.test(r.intent().attempt().decision()))
            .map(KeyRecord::key)
            .filter(isDoomed.negate())
            .map(key -> Range.of(key.point()));
    return Stream.concat(doomed.stream(), torn.distinct()).toList();
  }

  /** The records that the remaining machines hold as members of their ranges' newest groups. */
  public List<KeyRecord> surviving() {
    RangeMap<Group> newest = cluster.newestGroups();
    List<KeyRecord> records = new ArrayList<>();
    for (Machine machine : cluster.machines()) {
      for (KeyRecord record : machine.records()) {
        Group group = newest.get(record.key().point());
        if (group != null && group.members().stream().anyMatch(machine::is)) {
          records.add(record);
        }
      }
    }
    return records;
  }

  private List<Range> doomed(List<Machine> gone) {
    return Audit.withoutQuorum(cluster, gone).runs().stream().map(Run::range).toList();
  }
}

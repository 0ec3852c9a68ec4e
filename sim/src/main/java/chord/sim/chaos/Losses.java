package chord.sim.chaos;

import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Group;
import chord.core.replication.Pledge;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.Machine;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The disks that have been destroyed, and the ranges that are beyond saving because of it. */
final class Losses {
  private final Cluster cluster;
  private final List<Machine> lost = new ArrayList<>();

  Losses(Cluster cluster) {
    this.cluster = cluster;
  }

  /** The machine must have served, and be down. */
  void destroy(Machine machine) {
    cluster.remove(machine);
    lost.add(machine);
  }

  boolean any() {
    return !lost.isEmpty();
  }

  /** Whether every range would keep a quorum without this machine's disk. */
  boolean canSpare(Machine machine) {
    return doomed(Stream.concat(lost.stream(), Stream.of(machine)).toList()).isEmpty();
  }

  /**
   * The ranges whose newest group has no quorum of surviving disks. No protocol could serve them.
   */
  List<Range> doomed() {
    return lost.isEmpty() ? List.of() : doomed(lost);
  }

  /** Whether the node is not one of the cluster's any more. */
  boolean isGone(Peer peer) {
    return cluster.machines().stream().noneMatch(m -> peer.id().equals(m.id()));
  }

  private List<Range> doomed(List<Machine> gone) {
    RangeMap<Group> newest = new RangeMap<>();
    List<Range> doomed = new ArrayList<>();
    // A group that only lost disks know of may or may not have been chosen, so both cases count.
    for (List<Machine> disks :
        List.of(cluster.machines().stream().filter(m -> !gone.contains(m)).toList(), gone)) {
      disks.forEach(machine -> machine.pledges().forEach(run -> keepNewer(newest, run)));
      for (Run<Group> run : newest.runs()) {
        List<Peer> surviving =
            run.value().members().stream()
                .filter(member -> gone.stream().noneMatch(m -> member.id().equals(m.id())))
                .toList();
        if (!run.value().isQuorum(surviving)) {
          doomed.add(run.range());
        }
      }
    }
    return doomed;
  }

  private static void keepNewer(RangeMap<Group> newest, Run<Pledge> run) {
    Group group = run.value().group();
    if (group != null) {
      newest.update(
          run.range(), old -> old == null || group.term().isAfter(old.term()) ? group : old);
    }
  }
}

package chord.core.node;

import chord.core.id.RangeMap;
import chord.core.placement.Tolerance;
import chord.core.replication.leader.Leader.Led;
import chord.core.watch.WatchLoad;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one node is doing, by its own account.
 *
 * @param whyRetired why it serves no more, if it was declared lost or has met an older ring
 * @param shortOfCopies the ranges that it leads with fewer than R copies on nodes that answer
 * @param tolerances what each range that it leads can lose
 * @param clockOffset the seconds by which its clock is ahead of the ring's; NaN if unknown
 * @param users how many the ring has, as far as it knows
 * @param replicas how many copies each key should have, as far as it knows
 * @param indexing whether it is still building the indexes of a store of an older format
 */
public record Vitals(
    NodeMessage.Report report,
    @Nullable String whyRetired,
    boolean storeFull,
    int shortOfCopies,
    List<Tolerance> tolerances,
    double clockOffset,
    WatchLoad watches,
    int users,
    int replicas,
    boolean indexing) {
  /** The arcs that it owns but does not wholly lead, so that some of their keys are unavailable. */
  public long unledArcs() {
    RangeMap<Led> led = new RangeMap<>();
    report.led().forEach(each -> led.put(each.range(), each));
    return report.vnodes().stream()
        .filter(vnode -> vnode.arc().ranges().stream().anyMatch(part -> !led.gaps(part).isEmpty()))
        .count();
  }
}

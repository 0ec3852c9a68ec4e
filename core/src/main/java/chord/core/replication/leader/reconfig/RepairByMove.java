package chord.core.replication.leader.reconfig;

import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.RepairBacklog.Need;
import chord.core.replication.leader.register.KnownIntents;
import java.util.List;

/**
 * Lets a move do the work of an {@link AntiEntropy} pass. A node that has joined must both move the
 * ranges that it has taken over and compare their copies, and would otherwise read them twice.
 *
 * <p>A page counts as repaired if every member of {@code next} has been seen to hold exactly that
 * page, and none of its records needs upkeep. The rest keeps its marks, as does any point at which
 * a member misses a write meanwhile.
 */
final class RepairByMove {
  private final LedRange joint;
  private final RepairBacklog backlog;
  private final KnownIntents intents;
  private final long pass;
  private final RangeMap<Boolean> unrepaired = new RangeMap<>();

  RepairByMove(LedRange joint, RepairBacklog backlog, KnownIntents intents) {
    this.joint = joint;
    this.backlog = backlog;
    this.intents = intents;
    this.pass = backlog.beginPass();
  }

  /** Whether the range is marked, so that it is worth asking all of {@code next} for digests. */
  boolean isNeeded() {
    return backlog.isLagging(joint.range());
  }

  /** Every page that does not count as repaired must be named here. */
  void leaveOut(Range page) {
    unrepaired.put(page, true);
  }

  /** Only once {@code next} is installed: the member that it lacks may not have been compared. */
  void clearMarks() {
    for (Range repaired : unrepaired.gaps(joint.range())) {
      backlog.clear(List.of(Need.LAG, Need.ABSENCE), repaired, pass);
      intents.onSearched(repaired, joint.wonBallot());
    }
  }
}

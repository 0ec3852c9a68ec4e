package chord.core.replication.leader.reconfig;

import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.replication.KeyRecord;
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
 * page, and no transaction has work left on it. The rest keeps its marks, as does any point at
 * which a member misses a write meanwhile.
 *
 * <p>Like a pass, it must begin with a new term, whose install has waited for all running rounds.
 * Otherwise a write that one member has missed could land on the others after its page was
 * compared, and its mark would be cleared.
 */
final class RepairByMove {
  private final LedRange joint;
  private final RepairBacklog backlog;
  private final KnownIntents intents;
  private final long pass;
  private final RangeMap<Boolean> unrepaired = new RangeMap<>();
  private boolean comparing = true;

  /** It repairs nothing unless the joint group's term is new, and the range is marked. */
  RepairByMove(RangeCopy.Job job, RepairBacklog backlog, KnownIntents intents) {
    this.joint = job.joint();
    this.backlog = backlog;
    this.intents = intents;
    this.pass = backlog.beginPass();
    if (!job.isNewTerm() || !backlog.isLagging(joint.range())) {
      giveUpFrom(joint.range().first());
    }
  }

  /** Whether the next page should be compared on all of {@code next}, and not just on a quorum. */
  boolean isComparing() {
    return comparing;
  }

  /** Leaves the rest of the range to a pass. */
  void giveUpFrom(Point first) {
    comparing = false;
    unrepaired.put(new Range(first, joint.range().last()), true);
  }

  /** Takes note of what needs upkeep, as a pass would. */
  void onPage(BulkCopy.Copied page) {
    if (!comparing) {
      return;
    }
    Range range = page.span().range();
    if (!page.onAllOfNext()) {
      // A member that lags would have every page swept.
      giveUpFrom(range.first());
    } else if (page.records().stream().anyMatch(KeyRecord::isUnfinished)) {
      unrepaired.put(range, true);
    } else {
      for (KeyRecord record : page.records()) {
        intents.noteDecision(record);
        backlog.noteExpiring(joint.range(), record);
      }
    }
  }

  /** Only once {@code next} is installed, since the departing member may not have been compared. */
  void clearMarks() {
    for (Range repaired : unrepaired.gaps(joint.range())) {
      backlog.clear(List.of(Need.LAG, Need.ABSENCE), repaired, pass);
      intents.onSearched(repaired, joint.wonBallot());
    }
  }
}

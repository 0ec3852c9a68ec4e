package chord.core.table.leader;

import chord.core.clock.RingClock.Verdict;
import chord.core.replication.Value;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.Item;
import chord.core.table.ItemDeadline;
import org.jspecify.annotations.Nullable;

/** The deadline for an item's record, and how it stands by the ring's time. */
record JudgedDeadline(long expiresAt, Verdict verdict) {
  private static final JudgedDeadline NEVER = new JudgedDeadline(Value.FOREVER, Verdict.AHEAD);

  static JudgedDeadline of(
      @Nullable Item item, @Nullable String ttlAttribute, LeaderApi leaderApi) {
    if (item == null || ttlAttribute == null) {
      return NEVER;
    }
    // A time that may be too old to count must not be taken for one that has just passed.
    boolean[] unknown = {false};
    long expiresAt =
        ItemDeadline.of(
            item.get(ttlAttribute),
            time -> {
              Verdict verdict = leaderApi.judge(time);
              unknown[0] = verdict == Verdict.UNKNOWN;
              return verdict == Verdict.PASSED;
            });
    return new JudgedDeadline(expiresAt, unknown[0] ? Verdict.UNKNOWN : leaderApi.judge(expiresAt));
  }
}

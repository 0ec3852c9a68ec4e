package chord.core.replication.leader.register;

import chord.core.clock.RingClock;
import chord.core.clock.RingClock.Verdict;
import chord.core.replication.KeyRecord;
import chord.core.replication.Value;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Judges records' deadlines, and times new ones, by the ring's time. */
public final class Expiry {
  private final RingClock clock;

  public Expiry(RingClock clock) {
    this.clock = clock;
  }

  /** How the record's deadline stands. Without one it is ahead, and no clock is read. */
  public Verdict judge(@Nullable KeyRecord record) {
    Value value = record == null ? null : record.value();
    return value == null ? Verdict.AHEAD : judge(value.expiresAt());
  }

  public Verdict judge(long expiresAt) {
    return expiresAt == Value.FOREVER ? Verdict.AHEAD : clock.judge(expiresAt);
  }

  /** The latest deadline that has surely passed; 0 while the time is not known. */
  public long passed() {
    return clock.earliest().orElse(0);
  }

  /** It errs on the late side, so that no flush takes what was written after its deadline. */
  OptionalLong timeOfWrite() {
    return clock.latest();
  }
}

package chord.sim.chaos;

import chord.sim.history.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * When one value may expire. It is put with a deadline, and touches move that. A touch that has
 * been acknowledged overrules all that had ended before it began; any other may be the one that
 * counts. Times are the world's.
 */
final class Deadlines {
  /** The put, or a touch. It ends never until it is acknowledged. */
  record Setting(long start, long end, long deadline) {}

  private final List<Setting> settings = new ArrayList<>();

  /** How far from its deadline a value may expire: the clocks' error, and their grain. */
  private final long slack;

  Deadlines(long offeredAt, long deadline, long slack) {
    this.slack = slack;
    settings.add(new Setting(offeredAt, offeredAt, deadline));
  }

  Setting startTouch(long now, long deadline) {
    Setting touch = new Setting(now, Operation.NEVER, deadline);
    settings.add(touch);
    return touch;
  }

  /** For a touch whose outcome is known. */
  void forget(Setting touch) {
    settings.remove(touch);
  }

  void acknowledge(Setting touch, long now) {
    settings.add(new Setting(touch.start(), now, touch.deadline()));
  }

  /** Whether a read that starts at this time must not find the value. */
  boolean hasPassed(long start, boolean touchesMayBeLost) {
    return (touchesMayBeLost ? settings.stream() : inForceAt(start))
        .allMatch(setting -> start - slack > setting.deadline());
  }

  /** Once all is over: the earliest that the value can have expired, if it can at all. */
  OptionalLong earliestExpiry(boolean touchesMayBeLost) {
    return (touchesMayBeLost ? settings.stream() : inForceAt(Operation.NEVER))
        .filter(setting -> setting.deadline() != Operation.NEVER)
        .mapToLong(setting -> Math.max(setting.start(), setting.deadline() - slack))
        .min();
  }

  private Stream<Setting> inForceAt(long time) {
    return settings.stream()
        .filter(old -> settings.stream().noneMatch(s -> old.end() < s.start() && s.end() < time));
  }
}

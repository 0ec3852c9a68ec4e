package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.port.Ports;
import java.time.Duration;
import java.util.function.Consumer;

/** Keeps work that failed on a range from being tried again too soon. */
final class Backoff {
  private record Rest(int failures, long until) {}

  private static final int DOUBLINGS = 8;

  private final Ports ports;
  private final long shortest;
  private final Consumer<Range> onRested;
  private final RangeMap<Rest> rests = new RangeMap<>();

  Backoff(Ports ports, Settings settings, Consumer<Range> onRested) {
    this.ports = ports;
    this.shortest = settings.moment().toNanos();
    this.onRested = onRested;
  }

  boolean isResting(Range range) {
    long now = ports.scheduler().nanoTime();
    return rests.overlapping(range).stream().anyMatch(run -> run.value().until() > now);
  }

  /** The wait is random, so that two rivals do not keep deposing each other in step. */
  void fail(Range range) {
    int failures = 0;
    for (Run<Rest> run : rests.overlapping(range)) {
      failures = Math.max(failures, run.value().failures());
    }
    long longest = shortest << Math.min(failures, DOUBLINGS);
    long wait = ports.random().nextLong(longest / 2, longest + 1);
    rests.put(range, new Rest(failures + 1, ports.scheduler().nanoTime() + wait));
    ports.scheduler().after(Duration.ofNanos(wait), () -> onRested.accept(range));
  }

  void reset(Range range) {
    rests.remove(range);
  }
}

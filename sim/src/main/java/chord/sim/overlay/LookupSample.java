package chord.sim.overlay;

import chord.core.ring.state.LookupResult.Mode;
import chord.sim.overlay.Overlay.Answered;
import chord.sim.overlay.Overlay.Outcome;
import chord.sim.overlay.Overlay.Target;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import org.HdrHistogram.Histogram;

/** Runs lookups from random members, and sums up how they went. */
public final class LookupSample {
  /** A pace for overlays in which nothing happens meanwhile. */
  public static final Duration BRISK = Duration.ofMillis(1);

  private final Overlay overlay;
  private final Target target;
  private final Mode mode;
  private final Runnable onLookup;
  private final RandomGenerator random;
  private final Histogram hops = new Histogram(3);
  private final Histogram micros = new Histogram(3);
  private final Histogram stretchPerMille = new Histogram(3);

  /** For each lookup under way, whether its origin is alive. */
  private final Map<Integer, BooleanSupplier> open = new LinkedHashMap<>();

  private int ended;
  private int wrong;
  private int failed;
  private long timeouts;

  public LookupSample(Overlay overlay, Target target, Mode mode, Runnable onLookup) {
    this.overlay = overlay;
    this.target = target;
    this.mode = mode;
    this.onLookup = onLookup;
    this.random = overlay.world().forkRandom();
  }

  /** Looks up this many random keys briskly. */
  public static LookupStats of(Overlay overlay, Mode mode, int count) {
    return new LookupSample(overlay, Target.RANDOM_KEY, mode, () -> {}).run(count, BRISK);
  }

  /**
   * Runs this many lookups for each node, about one a second from each, for tables to learn from.
   */
  public static void warmUp(Overlay overlay, int lookupsEach, Runnable onLookup) {
    if (lookupsEach > 0) {
      int nodes = overlay.size();
      new LookupSample(overlay, Target.RANDOM_KEY, Mode.ITERATIVE, onLookup)
          .run(Math.multiplyExact(lookupsEach, nodes), Duration.ofSeconds(1).dividedBy(nodes));
    }
  }

  /** Runs lookups one pause apart. One whose origin dies has nobody to answer, and is replaced. */
  public LookupStats run(int count, Duration pause) {
    int started = 0;
    while (ended < count) {
      if (ended + open.size() < count) {
        start(started++);
      } else {
        open.values().removeIf(origin -> !origin.getAsBoolean());
      }
      overlay.world().runFor(pause);
    }
    return new LookupStats(
        count,
        wrong,
        failed,
        hops.getMean(),
        hops.getValueAtPercentile(99),
        1.0 * timeouts / count,
        micros.getValueAtPercentile(50) / 1000.0,
        stretchPerMille.getValueAtPercentile(50) / 1000.0);
  }

  private void start(int number) {
    long began = overlay.world().nanoTime();
    // A lookup may end before it returns, and is then no longer open.
    open.put(number, () -> true);
    open.replace(
        number, overlay.lookUp(target, mode, random, outcome -> end(number, began, outcome)));
  }

  private void end(int number, long began, Outcome outcome) {
    open.remove(number);
    ended++;
    timeouts += outcome.timeouts();
    if (outcome instanceof Answered answer) {
      long nanos = overlay.world().nanoTime() - began;
      wrong += answer.isRight() ? 0 : 1;
      hops.recordValue(answer.hops());
      micros.recordValue(nanos / 1000);
      if (!answer.isLocal()) {
        stretchPerMille.recordValue(1000 * nanos / Math.max(1, answer.roundTripNanos()));
      }
    } else {
      failed++;
    }
    onLookup.run();
  }
}

package chord.sim.world;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** How long one message takes, one way. Each is drawn anew, so messages overtake one another. */
@FunctionalInterface
public interface Latency {
  long nanos(String from, String to, RandomGenerator random);

  static Latency constant(Duration delay) {
    return uniform(delay, delay);
  }

  static Latency uniform(Duration least, Duration most) {
    long origin = least.toNanos();
    long spread = most.toNanos() - origin;
    return (from, to, random) -> origin + (long) (spread * random.nextDouble());
  }

  static Latency exponential(Duration mean) {
    double nanos = (double) mean.toNanos();
    return (from, to, random) -> World.drawExponential(nanos, random);
  }
}

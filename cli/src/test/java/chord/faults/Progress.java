package chord.faults;

import java.time.Duration;

/** Counts one kind of success, and the longest time that went by without one. */
final class Progress {
  private long count;
  private long lastAt;
  private long longestStall;

  synchronized void note() {
    long now = System.nanoTime();
    if (count++ > 0) {
      longestStall = Math.max(longestStall, now - lastAt);
    }
    lastAt = now;
  }

  synchronized long count() {
    return count;
  }

  @Override
  public synchronized String toString() {
    return count + " (longest stall " + Duration.ofNanos(longestStall).toMillis() + " ms)";
  }
}

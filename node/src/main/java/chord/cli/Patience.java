package chord.cli;

import java.time.Duration;

/** The time that a polling loop has left. */
final class Patience {
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final Duration allowed;
  private long since = System.nanoTime();

  Patience(Duration allowed) {
    this.allowed = allowed;
  }

  /** Starts over, because there was progress. */
  void renew() {
    since = System.nanoTime();
  }

  /** Pauses before another try, or returns false if the time is up. */
  boolean pause() throws InterruptedException {
    if (System.nanoTime() - since >= allowed.toNanos()) {
      return false;
    }
    Thread.sleep(PAUSE.toMillis());
    return true;
  }
}

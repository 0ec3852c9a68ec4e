package chord.adapter.loop;

/**
 * Says whether a loop that has run out of work should poll for more, or sleep.
 *
 * <p>Under load the next frame is only microseconds away. A loop that sleeps must be woken, and the
 * kernel then tends to queue it behind its waker, even while another core is idle. A loop that
 * polls keeps its core, and yields it between polls, so it finds more work at once.
 *
 * <p>Work earns polls, and sleep takes them away. So polling adds at most about half to a loop's
 * CPU time, and nothing to that of a loop which sleeps four fifths of the time.
 */
final class PollBudget {
  /** The work that earns one poll, which takes about a microsecond. */
  static final long NANOS_PER_POLL = 2_000;

  static final int MOST_POLLS = 400;

  private static final long MOST_NANOS = MOST_POLLS * NANOS_PER_POLL;

  /** Sleep cancels this part of its length in work. */
  private static final int SLEEP_DIVISOR = 4;

  private long balance;

  void noteWork(long nanos) {
    balance = Math.min(MOST_NANOS, balance + nanos);
  }

  void noteSleep(long nanos) {
    balance = Math.max(-MOST_NANOS, balance - nanos / SLEEP_DIVISOR);
  }

  /** Spends a poll. False if none is left. */
  boolean takePoll() {
    if (balance < NANOS_PER_POLL) {
      return false;
    }
    balance -= NANOS_PER_POLL;
    return true;
  }
}

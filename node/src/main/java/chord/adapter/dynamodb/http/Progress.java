package chord.adapter.dynamodb.http;

import chord.adapter.loop.MemoryBudget;

/**
 * Tells the budget when a client has moved a fair part of a body or an answer. One that trickles
 * would hold its memory for hours, so it counts as stalled.
 */
final class Progress {
  private static final int LEAST_STEP_BYTES = 64 << 10;
  private static final int MOST_STEPS = 8;

  private final MemoryBudget.Account account;
  private long step = LEAST_STEP_BYTES;
  private long moved;

  Progress(MemoryBudget.Account account) {
    this.account = account;
  }

  /** Begins on this many bytes; 0 if that is not known. */
  void begin(long bytes) {
    step = Math.max(LEAST_STEP_BYTES, bytes / MOST_STEPS);
    moved = 0;
    account.noteProgress();
  }

  void add(int bytes) {
    moved += bytes;
    if (moved >= step) {
      moved = 0;
      account.noteProgress();
    }
  }
}

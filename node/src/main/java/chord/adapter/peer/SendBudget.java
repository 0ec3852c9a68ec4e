package chord.adapter.peer;

/**
 * The bytes that may wait in all of a node's outboxes together. An outbox may hold only as much as
 * is still free, so a peer that has stopped reading leaves room for the others.
 */
final class SendBudget {
  /** Each outbox has this much for small envelopes, whatever the others hold. */
  private static final int OWN_BYTES = 1 << 20;

  private long free;

  SendBudget(long bytes) {
    free = bytes;
  }

  /** A fifth of the heap. */
  static long forThisHeap() {
    return Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 5);
  }

  /**
   * Takes room for an envelope, if there is any for an outbox that holds this much already. Replies
   * get twice the share: a request that is refused here is known to be unsent, but a lost reply
   * leaves its caller waiting and in doubt.
   */
  boolean take(long held, int bytes, boolean isReply) {
    boolean room = held + bytes <= Math.max(OWN_BYTES, isReply ? 2 * free : free);
    free -= room ? bytes : 0;
    return room;
  }

  void giveBack(long bytes) {
    free += bytes;
  }
}

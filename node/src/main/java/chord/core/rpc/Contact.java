package chord.core.rpc;

import chord.core.id.Peer;
import org.jspecify.annotations.Nullable;

/** What this node has learnt about another by talking to it. */
final class Contact {
  static final long NEVER = Long.MIN_VALUE;
  private static final int REPLAY_SLOTS = 32;

  Peer peer;
  long usedAt;
  long heardAt = NEVER;
  long heardAtTick = NEVER;
  long pingedAtTick = NEVER;
  long silentSince = NEVER;
  long backSince = NEVER;

  /** The generation that has said it is closing. Its last answers do not end its silence. */
  int closedGeneration = -1;

  /** Whether this node has found it quiet since it was last heard. */
  boolean quiet;

  /** Since when another node is taken to have waited for it, until it is heard. */
  long suspectedSinceTick = NEVER;

  private long @Nullable [] newestCalls;

  Contact(Peer peer) {
    this.peer = peer;
  }

  boolean isSilent() {
    return silentSince != NEVER;
  }

  /**
   * Whether the call is certainly new. A sender's call numbers only grow, so one that is not above
   * the newest in its slot is a copy, or so far overtaken that it may as well have been lost.
   */
  boolean admitOnce(long call) {
    if (newestCalls == null) {
      newestCalls = new long[REPLAY_SLOTS];
    }
    int slot = Math.floorMod(call, REPLAY_SLOTS);
    if (call <= newestCalls[slot]) {
      return false;
    }
    newestCalls[slot] = call;
    return true;
  }
}

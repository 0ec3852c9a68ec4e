package chord.core.rpc;

import chord.core.id.Peer;

/** One peer's entry in the {@link AddressBook}, with the {@link FailureDetector}'s state for it. */
final class Contact {
  static final long NEVER = Long.MIN_VALUE;

  Peer peer;
  long usedAt;

  /** Whether all dealings with it were in passing, and it was never silent. */
  boolean inPassing = true;

  int openCalls;
  long heardAt = NEVER;
  long heardAtTick = NEVER;
  long heardAfterCall = NEVER;
  long pingedAtTick = NEVER;
  long silentSince = NEVER;
  long backSince = NEVER;

  /** The generation that has said it is closing. Its last answers do not end its silence. */
  int closedGeneration = -1;

  /** Whether this node has found it quiet since it was last heard. */
  boolean quiet;

  /** The tick from which another node's wait for it counts as this node's own. */
  long suspectedSinceTick = NEVER;

  Contact(Peer peer) {
    this.peer = peer;
  }

  boolean isSilent() {
    return silentSince != NEVER;
  }
}

package chord.core.port;

/**
 * Something worth logging or counting. Its name is the label of a metric, so it must not change.
 */
public enum Event {
  /** This node made a new ring. */
  FOUNDED,
  /** This node is on the ring, and serves. */
  JOINED,
  /** This newcomer has found the ring busy, and takes its positions in steps. */
  SLOW_START,
  /** Another node is joining, and this one has waited a while for its turn. */
  WAITING_TO_JOIN,
  /** No seed has let this newcomer in yet. Reported once. */
  WAITING_FOR_SEEDS,
  /** A peer that used to answer has stopped. */
  PEER_SILENT,
  /** A peer has said that it is stopping, and counts as silent. */
  PEER_STOPPED,
  /** A silent peer answers again. */
  PEER_BACK,
  /** A node of another ring called, or answered at a member's address. Reported once for each. */
  FOREIGN_RING,
  /** This node was alone in its ring, met an older one, and serves no more. */
  SECOND_RING,
  /** The ring has all its copies without the stores that this node had set aside. They are gone. */
  STORE_DISCARDED,
  /** The ring was recovered since this node set its stores aside, so they are kept. */
  STORE_KEPT,
  /** This node has set a store aside, and some range has no majority without it. */
  STORE_MISSED,
  /** This node has found that its store is an old or a second copy. */
  STORE_UNFIT,
  /** A lookup through a bootstrap peer found a part of the ring that this node did not know. */
  RING_MERGE,
  /** This node won a range. */
  TAKEOVER,
  /** The range that this node won was in the middle of a move. */
  JOINT_TAKEOVER,
  /** A takeover met a newer group than it started from, and starts again from that one. */
  CHASE,
  /** A member has promised a range to a rival, so this node no longer leads it. */
  DEPOSED,
  /** One member of a range's group was added, removed or swapped. */
  MOVE,
  /** This node has heard that the number of copies has changed. The subject is the new one. */
  REPLICAS_CHANGED,
  /** A move was given up, and its range is back with the old group. */
  ABANDONED_MOVE,
  /** A read found a half-written record, and wrote it again under a fresh stamp. */
  RESTAMP,
  /** A key on which the members of its group differed was brought up to date. */
  REPAIR,
  /** A record outlived its deadline, and was deleted. */
  EXPIRY,
  /** A delayed flush_all has been carried out. The subject is its deadline. */
  FLUSH,
  /** A delayed flush_all could not get round the ring, and will go on later. */
  FLUSH_RETRY,
  /** This node's wall clock has jumped, or its process was paused. The subject is by how much. */
  CLOCK_JUMP,
  /** This node has found its clock close to the others'. */
  CLOCK_AGREES,
  /** This node has found its clock far from the others', and goes by theirs. */
  CLOCK_WRONG,
  /** The clocks that this node can read disagree, and have no majority. */
  CLOCK_DISPUTED,
  /** No other node has told this one the time since its start or its clock's jump. */
  CLOCK_UNCHECKED,
  /** This node is the whole ring, and goes by its own clock. */
  CLOCK_ALONE,
  /** A tombstone, or a record of a dropped table, was removed from every member. */
  PURGE,
  /** A query or a put was spared reading a stretch that the leader knows to hold no item. */
  EMPTY_SPAN,
  /** An index has been filled, and answers queries. */
  INDEX_READY,
  /** The last record of a dropped table or index was removed. */
  RECLAIM,
  /** An index entry that no write had cleaned up was found stale, and is deleted. */
  STALE_ENTRY,
  /** An index entry's item has expired, and the entry is deleted. */
  EXPIRED_ENTRY,
  /** A transaction's attempt met another's intent, or was in doubt, and a new one begins. */
  TRANSACTION_RETRY,
  /** An intent whose coordinator had not resolved it was looked up, and is resolved. */
  ORPHANED_INTENT,
  /** A committed decision whose coordinator had not finished it has been finished. */
  ORPHANED_DECISION,
  /** A write of an always-writable key was acknowledged as a hint, and not by its leader. */
  HINTED_WRITE,
  /** This node has handed a hint to the key's leader, or in a leave to another node. */
  HINT_HANDED_OFF,
  /** This node had no room for a hint. */
  HINT_REFUSED,
  /** A write or a hint would have given a key too many siblings. A hint is offered again. */
  TOO_MANY_SIBLINGS,
  /** A read of an always-writable key was answered without its leader. */
  INCOMPLETE_READ,
  /** A lookup for a request ended. The subject is the number of its hops. */
  LOOKUP,
  /** This node has stored a ban: the operator's word that these nodes are gone for good. */
  BAR,
  /** A range that had lost its majority was given to its survivors. It may have lost writes. */
  RESCUE,
  /** This node has learnt that it is itself banned. It serves no more. */
  OUTCAST,
  /** This node is stopping, which leaves this many ranges without a majority. */
  MAJORITY_STOPS
}

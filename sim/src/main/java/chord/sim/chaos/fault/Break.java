package chord.sim.chaos.fault;

/** A rule to break on purpose, to show that chaos would see the bug. */
public enum Break {
  /** The pages that a move lists, to copy a range, come back empty. */
  SWEEP,
  /** Replicas serve a leader whose ballot has been beaten. */
  PROMISE,
  /** Disks report writes done before they are synced. */
  FSYNC,
  /** Deletes are dropped during a move. */
  TOMBSTONE,
  /** Other nodes' acknowledgements of writes are forged. */
  QUORUM,
  /**
   * Now and then an increment that was made is answered with "not the leader", and so is run again.
   */
  RERUN,
  /** A touch moves the deadline by less than it says. */
  TOUCH,
  /** Every clock that a node reads seems to agree with its own, so that it goes by that. */
  CLOCK,
  /** A schema change finds no items when it lists a table. */
  BACKFILL,
  /** An index entry that a failed write left behind is always judged good. */
  CLEANING,
  /** Pages of index entries lose their first on the way to a query, while the disks stay right. */
  ENTRIES,
  /** Index entries are written without their items' deadlines. */
  ENTRY_DEADLINE,
  /** A table's writes lose their conditions on the way to the leader. */
  CONDITION,
  /** A mismatch on a plain key repeats what the key's first one reported. */
  MISMATCH,
  /** The same for items. */
  ITEM_MISMATCH,
  /** A blind write overwrites an intent. */
  INTENT,
  /** A transaction commits although one of its prepares met a conflict. */
  COMMIT,
  /** A leader leaves every fifth change out of what it tells the nodes with watches. */
  EVENT,
  /** Nodes acknowledge hints, and drop them. */
  HINT,
  /** A record of several siblings loses one on the way to the replicas. */
  SIBLING,
  /** Writes of always-writable keys lose their contexts on the way to the leader. */
  CONTEXT,
  /** Once the ring has healed, one leader refuses all writes to plain keys. */
  REFUSAL,
  /** The same for writes to items. */
  ITEM_REFUSAL
}

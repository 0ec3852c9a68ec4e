package chord.sim.chaos.transactions;

/** What a run counts of its transactions. Each is in exactly one of the first four. */
public enum Tally {
  COMMITTED,
  /** A condition did not hold. */
  MISMATCH,
  /** It wrote nothing, for any other reason. */
  FAILED,
  UNKNOWN,
  /** A request under a token ended as unknown, and a repeat got the verdict. */
  DOUBT_SETTLED,
  /** A verdict was given again under its token, and compared with the first. */
  VERDICT_REPEATED
}

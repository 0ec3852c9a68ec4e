package chord.core.replication;

/**
 * One try at committing a transaction. It commits or aborts as a whole.
 *
 * @param decision the key whose leader runs it, and whose record says whether it has committed
 * @param id drawn at random
 */
public record Attempt(Key decision, long id) {
  /** How far an attempt has come. */
  public enum State {
    PENDING,
    COMMITTED,
    /** It will never commit, or else it has no intent left to apply. */
    ABORTED
  }
}

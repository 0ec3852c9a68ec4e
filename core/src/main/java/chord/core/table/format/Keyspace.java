package chord.core.table.format;

import chord.core.id.Point;
import chord.core.replication.Key;
import chord.core.table.KeySchema;
import org.jspecify.annotations.Nullable;

/**
 * The items of one table, or the entries of one index. Its id begins the name of each of its
 * records, so a new table or index shares nothing with an old one of the same name.
 *
 * @param index the index's name; empty for the table's items
 * @param ttlAttribute the attribute that says when an item expires; null if none does, or for an
 *     index
 * @param next where on the ring the schema change for this state goes on
 * @param indexed how many items the backfill has indexed
 * @param skipped how many it has left out for a key attribute that does not fit
 */
public record Keyspace(
    long id,
    String index,
    KeySchema key,
    @Nullable String ttlAttribute,
    State state,
    Key next,
    long indexed,
    long skipped) {
  /** Where every schema change starts. */
  public static final Key START = Key.firstAt(Point.ZERO);

  /**
   * A keyspace goes down this list, except that a recovery makes a ready index REBUILDING, which
   * leads back to READY. Each state but READY ends once the leader of every range has applied it.
   * Stored by order.
   */
  public enum State {
    /** Writes maintain it, and a backfill indexes the older items. F1 calls this write-only. */
    BUILDING,
    READY,
    /** Leaders refuse it as they hear of this. Until all do, writes still maintain an index. */
    CLOSING,
    /** Its name is free, and its records are being removed. */
    RECLAIMING,
    /** Like BUILDING, for an index whose entries a recovery may have lost. */
    REBUILDING
  }

  public static Keyspace items(long id, KeySchema key) {
    return items(id, key, null);
  }

  public static Keyspace items(long id, KeySchema key, @Nullable String ttlAttribute) {
    return new Keyspace(id, "", key, ttlAttribute, State.READY, START, 0, 0);
  }

  public static Keyspace index(long id, String name, KeySchema key) {
    return new Keyspace(id, name, key, null, State.BUILDING, START, 0, 0);
  }

  public boolean isIndex() {
    return !index.isEmpty();
  }

  /** Whether it is an index that may lack entries, and so answers no query. */
  public boolean isBackfilling() {
    return state == State.BUILDING || state == State.REBUILDING;
  }

  /** An index that is ready, or partly backfilled, is backfilled again from the beginning. */
  Keyspace afterRecovery() {
    if (!isIndex() || !(isBackfilling() || state == State.READY)) {
      return this;
    }
    return new Keyspace(
        id, index, key, ttlAttribute, isBackfilling() ? state : State.REBUILDING, START, 0, 0);
  }

  public Keyspace in(State later) {
    return new Keyspace(id, index, key, ttlAttribute, later, START, indexed, skipped);
  }

  public Keyspace advanced(Key to, long moreIndexed, long moreSkipped) {
    return new Keyspace(
        id, index, key, ttlAttribute, state, to, indexed + moreIndexed, skipped + moreSkipped);
  }
}

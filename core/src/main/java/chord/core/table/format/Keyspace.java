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
 * @param ttl {@link TtlSetting#NONE} for an index
 * @param next where on the ring the schema change for this state goes on
 * @param indexed how many items the backfill has indexed
 * @param skipped how many it has left out for a key attribute that does not fit
 */
public record Keyspace(
    long id,
    String index,
    KeySchema key,
    TtlSetting ttl,
    State state,
    Key next,
    long indexed,
    long skipped) {
  /** Where every schema change starts. */
  public static final Key START = Key.firstAt(Point.ZERO);

  /**
   * A keyspace goes down this list, except that the last two states come after READY and lead back
   * to it. Each state but READY ends once the leader of every range has applied it. Stored by
   * order.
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
    REBUILDING,
    /** The table is served, while its older items are brought in line with its ttl attribute. */
    UPDATING_TTL
  }

  public static Keyspace items(long id, KeySchema key) {
    return items(id, key, null);
  }

  public static Keyspace items(long id, KeySchema key, @Nullable String ttlAttribute) {
    return new Keyspace(id, "", key, new TtlSetting(ttlAttribute, 0), State.READY, START, 0, 0);
  }

  public static Keyspace index(long id, String name, KeySchema key) {
    return new Keyspace(id, name, key, TtlSetting.NONE, State.BUILDING, START, 0, 0);
  }

  public boolean isIndex() {
    return !index.isEmpty();
  }

  /** Whether it is an index that may lack entries, and so answers no query. */
  public boolean isBackfilling() {
    return state == State.BUILDING || state == State.REBUILDING;
  }

  /** Whether clients may use it, as long as its table is open. */
  public boolean isServed() {
    return state == State.READY || state == State.UPDATING_TTL;
  }

  /**
   * An index that is ready, or partly backfilled, is backfilled again from the beginning. A change
   * of the ttl attribute is made again too, since records from before it may have come back.
   */
  Keyspace afterRecovery() {
    if (!isIndex()) {
      return isServed() && ttl.changes() > 0 ? in(State.UPDATING_TTL) : this;
    }
    return isServed() || isBackfilling()
        ? new Keyspace(id, index, key, ttl, isBackfilling() ? state : State.REBUILDING, START, 0, 0)
        : this;
  }

  public Keyspace in(State later) {
    return new Keyspace(id, index, key, ttl, later, START, indexed, skipped);
  }

  /** The table's items once a change of their ttl attribute has begun. */
  public Keyspace expiringBy(@Nullable String attribute) {
    TtlSetting changed = new TtlSetting(attribute, ttl.changes() + 1);
    return new Keyspace(id, index, key, changed, State.UPDATING_TTL, START, 0, 0);
  }

  public Keyspace advanced(Key to, long moreIndexed, long moreSkipped) {
    return new Keyspace(
        id, index, key, ttl, state, to, indexed + moreIndexed, skipped + moreSkipped);
  }
}

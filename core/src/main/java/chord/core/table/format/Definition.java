package chord.core.table.format;

import chord.core.table.IndexDefinition;
import chord.core.table.TableDefinition;
import chord.core.table.format.Keyspace.State;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the ring knows under one table name: the table, its indexes, and what is left of dropped
 * ones. With no keyspaces, there is no record of it.
 *
 * @param floor the ballot floor of the last recovery that the keyspaces' states take account of
 */
public record Definition(String name, List<Keyspace> keyspaces, int floor) {
  /**
   * What this definition means in a ring whose last recovery has this floor. If it is from before
   * that, its indexes must be backfilled again. Every reader works this out for itself, so no write
   * to the catalog has to survive for the indexes to be refused and rebuilt.
   */
  public Definition asOf(int ringFloor) {
    return ringFloor <= floor
        ? this
        : new Definition(name, keyspaces.stream().map(Keyspace::afterRecovery).toList(), ringFloor);
  }

  /** The table's items, unless it is gone. */
  public @Nullable Keyspace items() {
    return named("");
  }

  /** The attribute that says when an item expires, if there is a table and it names one. */
  public @Nullable String ttlAttribute() {
    Keyspace items = items();
    return items == null ? null : items.ttlAttribute();
  }

  /** The index of this name, unless it is gone. */
  public @Nullable Keyspace named(String index) {
    for (Keyspace keyspace : keyspaces) {
      if (keyspace.state() != State.RECLAIMING && keyspace.index().equals(index)) {
        return keyspace;
      }
    }
    return null;
  }

  public @Nullable Keyspace withId(long id) {
    for (Keyspace keyspace : keyspaces) {
      if (keyspace.id() == id) {
        return keyspace;
      }
    }
    return null;
  }

  /** Null once the keyspace has been reclaimed. */
  public @Nullable State stateOf(long id) {
    Keyspace keyspace = withId(id);
    return keyspace == null ? null : keyspace.state();
  }

  /** The indexes that writes must maintain. */
  public List<Keyspace> indexes() {
    return keyspaces.stream().filter(s -> s.isIndex() && s.state() != State.RECLAIMING).toList();
  }

  /** Whether writes must maintain this index. */
  public boolean maintains(long id) {
    Keyspace keyspace = withId(id);
    return keyspace != null && keyspace.isIndex() && keyspace.state() != State.RECLAIMING;
  }

  /** Whether clients may use this keyspace. */
  public boolean serves(long id) {
    return stateOf(id) == State.READY && isOpen();
  }

  /** Whether there is a table, and no drop of it has begun. */
  public boolean isOpen() {
    Keyspace items = items();
    return items != null && items.state() == State.READY;
  }

  /** Adds the keyspace, or puts it in the place of the one with its id. */
  public Definition with(Keyspace keyspace) {
    List<Keyspace> changed = new ArrayList<>(keyspaces);
    changed.replaceAll(old -> old.id() == keyspace.id() ? keyspace : old);
    if (withId(keyspace.id()) == null) {
      changed.add(keyspace);
    }
    return new Definition(name, List.copyOf(changed), floor);
  }

  /**
   * The definition once every range has applied the keyspace's state. A table takes its indexes
   * with it.
   */
  public Definition afterSchemaChange(Keyspace keyspace) {
    if (keyspace.isBackfilling()) {
      return with(keyspace.in(State.READY));
    }
    if (keyspace.state() == State.RECLAIMING) {
      return new Definition(
          name, keyspaces.stream().filter(s -> s.id() != keyspace.id()).toList(), floor);
    }
    Definition closed = with(keyspace.in(State.RECLAIMING));
    for (Keyspace index : keyspace.isIndex() ? List.<Keyspace>of() : indexes()) {
      closed = closed.with(index.in(State.RECLAIMING));
    }
    return closed;
  }

  /** The table as users see it; null if it is gone. */
  public @Nullable TableDefinition describe() {
    Keyspace items = items();
    return items == null
        ? null
        : new TableDefinition(
            name,
            items.key(),
            items.ttlAttribute(),
            false,
            !isOpen(),
            indexes().stream().map(Definition::describe).toList(),
            0,
            java.util.Map.of());
  }

  private static IndexDefinition describe(Keyspace index) {
    IndexDefinition.State state =
        switch (index.state()) {
          case BUILDING, REBUILDING -> IndexDefinition.State.BUILDING;
          case READY -> IndexDefinition.State.READY;
          case CLOSING, RECLAIMING -> IndexDefinition.State.DROPPING;
        };
    double progress = index.isBackfilling() ? index.next().point().fraction() : 1;
    return new IndexDefinition(
        index.index(), index.key(), state, progress, index.indexed(), index.skipped());
  }
}

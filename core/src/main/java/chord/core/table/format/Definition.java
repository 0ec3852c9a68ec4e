package chord.core.table.format;

import chord.core.table.IndexDefinition;
import chord.core.table.TableDefinition;
import chord.core.table.format.Keyspace.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that the ring knows under one table name: the table, its indexes, and what is left of dropped
 * ones. With no keyspaces, there is no record of it.
 *
 * @param floor the ballot floor of the last recovery that the keyspaces' states take account of
 * @param createdAt as in {@link TableDefinition}, like the labels
 */
public record Definition(
    String name, List<Keyspace> keyspaces, int floor, long createdAt, Map<String, String> labels) {
  /** About what a keyspace or a label takes in memory, beside its texts. */
  private static final int OVERHEAD = 128;

  public Definition(String name, List<Keyspace> keyspaces, int floor) {
    this(name, keyspaces, floor, 0, Map.of());
  }

  /**
   * What this definition means in a ring whose last recovery has this floor. If it is from before
   * that, its indexes must be backfilled again. Every reader works this out for itself, so no write
   * to the catalog has to survive for the indexes to be refused and rebuilt.
   */
  public Definition asOf(int ringFloor) {
    return ringFloor <= floor
        ? this
        : new Definition(
            name,
            keyspaces.stream().map(Keyspace::afterRecovery).toList(),
            ringFloor,
            createdAt,
            labels);
  }

  /** The table's items, unless it is gone. */
  public @Nullable Keyspace items() {
    return named("");
  }

  public TtlSetting ttl() {
    Keyspace items = items();
    return items == null ? TtlSetting.NONE : items.ttl();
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
    // No stream, since every write asks.
    List<Keyspace> indexes = new ArrayList<>(keyspaces.size());
    for (Keyspace keyspace : keyspaces) {
      if (keyspace.isIndex() && keyspace.state() != State.RECLAIMING) {
        indexes.add(keyspace);
      }
    }
    return indexes;
  }

  /** Whether writes must maintain this index. */
  public boolean maintains(long id) {
    Keyspace keyspace = withId(id);
    return keyspace != null && keyspace.isIndex() && keyspace.state() != State.RECLAIMING;
  }

  /** Whether clients may use this keyspace. */
  public boolean serves(long id) {
    Keyspace keyspace = withId(id);
    return keyspace != null && keyspace.isServed() && isOpen();
  }

  /** Whether there is a table, and no drop of it has begun. */
  public boolean isOpen() {
    Keyspace items = items();
    return items != null && items.isServed();
  }

  /** Adds the keyspace, or puts it in the place of the one with its id. */
  public Definition with(Keyspace keyspace) {
    List<Keyspace> changed = new ArrayList<>(keyspaces);
    changed.replaceAll(old -> old.id() == keyspace.id() ? keyspace : old);
    if (withId(keyspace.id()) == null) {
      changed.add(keyspace);
    }
    return new Definition(name, List.copyOf(changed), floor, createdAt, labels);
  }

  /** With the time of a table that is new under this name. */
  public Definition created(long millis) {
    return new Definition(name, keyspaces, floor, millis, labels);
  }

  public Definition withLabels(Map<String, String> others) {
    return new Definition(name, keyspaces, floor, createdAt, others);
  }

  /** Roughly its size in a message or in memory. */
  public int weight() {
    return DefinitionFormat.encode(this).size() + OVERHEAD * (keyspaces.size() + labels.size());
  }

  /**
   * The definition once every range has applied the keyspace's state. A table takes its indexes and
   * labels with it.
   */
  public Definition afterSchemaChange(Keyspace keyspace) {
    if (keyspace.isBackfilling() || keyspace.state() == State.UPDATING_TTL) {
      return with(keyspace.in(State.READY));
    }
    if (keyspace.state() == State.RECLAIMING) {
      return new Definition(
          name,
          keyspaces.stream().filter(s -> s.id() != keyspace.id()).toList(),
          floor,
          createdAt,
          labels);
    }
    Definition closed = with(keyspace.in(State.RECLAIMING));
    if (keyspace.isIndex()) {
      return closed;
    }
    for (Keyspace index : indexes()) {
      closed = closed.with(index.in(State.RECLAIMING));
    }
    return new Definition(name, closed.keyspaces(), floor);
  }

  /** The table as users see it; null if it is gone. */
  public @Nullable TableDefinition describe() {
    Keyspace items = items();
    return items == null
        ? null
        : new TableDefinition(
            name,
            items.key(),
            items.ttl().attribute(),
            items.state() == State.UPDATING_TTL,
            !isOpen(),
            indexes().stream().map(Definition::describe).toList(),
            createdAt,
            labels);
  }

  private static IndexDefinition describe(Keyspace index) {
    IndexDefinition.State state =
        switch (index.state()) {
          case BUILDING, REBUILDING -> IndexDefinition.State.BUILDING;
          case READY, UPDATING_TTL -> IndexDefinition.State.READY;
          case CLOSING, RECLAIMING -> IndexDefinition.State.DROPPING;
        };
    double progress = index.isBackfilling() ? index.next().point().fraction() : 1;
    return new IndexDefinition(
        index.index(), index.key(), state, progress, index.indexed(), index.skipped());
  }
}

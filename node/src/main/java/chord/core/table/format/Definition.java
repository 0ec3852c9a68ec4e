package chord.core.table.format;

import chord.core.table.IndexDefinition;
import chord.core.table.TableDefinition;
import chord.core.table.format.Shelf.State;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the ring knows under one table name: the table, its indexes, and what is left of dropped
 * ones. With no shelves, there is no record of it.
 *
 * @param floor the ballot floor of the last recovery that the shelves' states take account of
 */
public record Definition(String name, List<Shelf> shelves, int floor) {
  /** A definition that takes account of no recovery. */
  public Definition(String name, List<Shelf> shelves) {
    this(name, shelves, 0);
  }

  /**
   * What this definition means in a ring whose last recovery has this floor. If it is from before
   * that, its indexes must be filled again. Every reader works this out for itself, so no write to
   * the catalog has to survive for the indexes to be refused and rebuilt.
   */
  public Definition asOf(int ringFloor) {
    return ringFloor <= floor
        ? this
        : new Definition(name, shelves.stream().map(Shelf::afterRecovery).toList(), ringFloor);
  }

  /** The table's items, unless it is gone. */
  public @Nullable Shelf items() {
    return named("");
  }

  /** The index of this name, unless it is gone. */
  public @Nullable Shelf named(String index) {
    for (Shelf shelf : shelves) {
      if (shelf.state() != State.RECLAIMING && shelf.index().equals(index)) {
        return shelf;
      }
    }
    return null;
  }

  public @Nullable Shelf withId(long id) {
    for (Shelf shelf : shelves) {
      if (shelf.id() == id) {
        return shelf;
      }
    }
    return null;
  }

  /** The indexes that writes must keep up. */
  public List<Shelf> indexes() {
    return shelves.stream().filter(s -> s.isIndex() && s.state() != State.RECLAIMING).toList();
  }

  /** Whether writes must keep this index up. */
  public boolean keeps(long id) {
    Shelf shelf = withId(id);
    return shelf != null && shelf.isIndex() && shelf.state() != State.RECLAIMING;
  }

  /** Whether clients may use this shelf. */
  public boolean serves(long id) {
    Shelf shelf = withId(id);
    return shelf != null && shelf.state() == State.READY && isOpen();
  }

  /** Whether there is a table, and no drop of it has begun. */
  public boolean isOpen() {
    Shelf items = items();
    return items != null && items.state() == State.READY;
  }

  /** Adds the shelf, or puts it in the place of the one with its id. */
  public Definition with(Shelf shelf) {
    List<Shelf> changed = new ArrayList<>(shelves);
    changed.replaceAll(old -> old.id() == shelf.id() ? shelf : old);
    if (withId(shelf.id()) == null) {
      changed.add(shelf);
    }
    return new Definition(name, List.copyOf(changed), floor);
  }

  /** What follows when the shelf's walk has come round. A table takes its indexes with it. */
  public Definition afterWalk(Shelf shelf) {
    if (shelf.isFilling()) {
      return with(shelf.in(State.READY));
    }
    if (shelf.state() == State.RECLAIMING) {
      return new Definition(
          name, shelves.stream().filter(s -> s.id() != shelf.id()).toList(), floor);
    }
    Definition closed = with(shelf.in(State.RECLAIMING));
    for (Shelf index : shelf.isIndex() ? List.<Shelf>of() : indexes()) {
      closed = closed.with(index.in(State.RECLAIMING));
    }
    return closed;
  }

  /** The table as users see it; null if it is gone. */
  public @Nullable TableDefinition describe() {
    Shelf items = items();
    return items == null
        ? null
        : new TableDefinition(
            name, items.key(), !isOpen(), indexes().stream().map(Definition::describe).toList());
  }

  private static IndexDefinition describe(Shelf index) {
    IndexDefinition.State state =
        switch (index.state()) {
          case BUILDING, REBUILDING -> IndexDefinition.State.BUILDING;
          case READY -> IndexDefinition.State.READY;
          case CLOSING, RECLAIMING -> IndexDefinition.State.DROPPING;
        };
    double progress = index.isFilling() ? index.next().point().fraction() : 1;
    return new IndexDefinition(
        index.index(), index.key(), state, progress, index.indexed(), index.skipped());
  }
}

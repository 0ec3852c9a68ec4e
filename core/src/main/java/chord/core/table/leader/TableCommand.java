package chord.core.table.leader;

import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.Key;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.table.Expectation;
import chord.core.table.ItemUpdate;
import chord.core.table.Returning;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What tables ask of the leader of a key. A command about a table's items or entries is answered
 * {@link TableCommandOutcome.Outdated} if the table's latest definition does not allow it.
 */
public sealed interface TableCommand extends Command.LayerCommand {
  /** Reads a definition. Gives {@code Found} or {@code NotFound}. */
  record GetDefinition(String table) implements TableCommand {
    @Override
    public Key key() {
      return TableKeys.definition(table);
    }
  }

  /** Reads a page of the definitions from this name on. Gives {@code Listing}. */
  record ListDefinitions(String from) implements TableCommand {
    @Override
    public Key key() {
      return TableKeys.definition(from);
    }
  }

  /**
   * Compare-and-set of a definition; a null version expects none. Gives {@code Written} or {@code
   * Mismatch}.
   */
  record PutDefinition(Definition definition, @Nullable Stamp version) implements TableCommand {
    @Override
    public Key key() {
      return TableKeys.definition(definition.name());
    }

    @Override
    public boolean isWrite() {
      return true;
    }
  }

  /** Reads an item. Gives {@code Found} or {@code NotFound}. */
  record ReadItem(String table, Key key) implements TableCommand {
    @Override
    public Fetches fetches() {
      return Fetches.VALUE;
    }
  }

  /** Reads a page of a keyspace's items or entries. Gives {@code Listing}. */
  record ReadPage(String table, long keyspace, Span span) implements TableCommand {
    @Override
    public Fetches fetches() {
      return Fetches.PAGE;
    }

    @Override
    public Key key() {
      return span.low();
    }
  }

  /**
   * Puts, deletes or updates an item. Gives {@code Written}, or {@code Replaced} if that cannot say
   * all that was asked; or else {@code Mismatch} or {@code Rejected}.
   *
   * @param item as stored; null to delete; in an update, the key attributes alone
   * @param update null for a put or a delete
   * @param skipUnfitIndexes whether the item may be given a value that does not fit an index's key
   */
  record WriteItem(
      String table,
      Key key,
      @Nullable Bytes item,
      @Nullable ItemUpdate update,
      Expectation expectation,
      boolean skipUnfitIndexes,
      Returning returning)
      implements TableCommand {
    @Override
    public boolean isWrite() {
      return true;
    }
  }

  /**
   * Writes an index entry, which starts out unverified. Safe to repeat. Gives {@code Written}.
   *
   * @param itemExpiresAt the deadline of the item that it is written for
   */
  record PutEntry(String table, Key key, long itemExpiresAt) implements TableCommand {}

  /** One write of an index entry. */
  record EntryVersion(Key key, Stamp version) {}

  /**
   * The item that this version of an entry was written for is in place, and so are those of the
   * others. Gives {@code Done}.
   */
  record MarkVerified(Key key, Stamp version, List<EntryVersion> others) implements TableCommand {
    public static final int MOST_ENTRIES = 64;

    public MarkVerified(Key key, Stamp version) {
      this(key, version, List.of());
    }
  }

  /**
   * Reads an entry that is about to go stale, and marks it. Gives {@code Found} or {@code
   * NotFound}.
   */
  record MarkUnverified(Key key) implements TableCommand {}

  /** Deletes a stale entry if it still has this version. Gives {@code Done}. */
  record DeleteEntry(Key key, Stamp version) implements TableCommand {}

  /** Asks an item's leader whether this is still the item's entry. Gives {@code Checked}. */
  record CheckEntry(String table, Key key, Key entry) implements TableCommand {}

  /**
   * Does part of the schema change that a keyspace's state needs, from a key on. Gives {@code
   * Progress}.
   *
   * @param keyspaces just one, unless they are being reclaimed
   * @param floor that of the definition, since each recovery starts a backfill afresh
   * @param ttlChanges those of the first keyspace
   */
  record ApplySchemaChange(
      String table, List<Long> keyspaces, Keyspace.State state, int floor, int ttlChanges, Key key)
      implements TableCommand {
    public static final int MOST_KEYSPACES = 64;

    /** Whether the definition is one that calls for this change. */
    boolean isDueBy(Definition definition) {
      Keyspace first = keyspaces.isEmpty() ? null : definition.withId(keyspaces.get(0));
      return first != null
          && first.ttl().changes() == ttlChanges
          && definition.floor() == floor
          && keyspaces.stream().allMatch(id -> definition.stateOf(id) == state);
    }
  }
}

package chord.core.transaction;

import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.core.table.Expectation;
import chord.core.table.ItemKey;
import chord.core.table.TableRequest;
import org.jspecify.annotations.Nullable;

/** One part of a {@link Transaction}. Its condition is tested against the state before it. */
public sealed interface Operation {
  /** Puts a plain key, or with no value deletes it. The value may have a {@link Ttl}. */
  record WriteKey(Key key, @Nullable Value value, Condition condition) implements Operation {}

  /** Edits a plain key, as an increment does. Its result has the new value. */
  record EditKey(Key key, Edit edit, Condition condition) implements Operation {}

  /** Gets a plain key, or without its value only checks it. */
  record ReadKey(Key key, Condition condition, boolean withValue) implements Operation {}

  /** Puts, deletes or updates an item. The result of an update has the new item. */
  record WriteItem(TableRequest.OfItems write) implements Operation {
    public WriteItem {
      if (!(write instanceof TableRequest.PutItem
          || write instanceof TableRequest.DeleteItem
          || write instanceof TableRequest.UpdateItem)) {
        throw new IllegalArgumentException("not a write of one item");
      }
    }
  }

  /** Gets an item, or without its value only checks it. */
  record ReadItem(String table, ItemKey key, Expectation expectation, boolean withValue)
      implements Operation {}
}

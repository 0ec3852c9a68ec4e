package chord.core.transaction;

import chord.core.replication.Command;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.core.table.Expectation;
import chord.core.table.ItemKey;
import chord.core.table.TableRequest;
import chord.core.table.eval.Checks;
import org.jspecify.annotations.Nullable;

/** One part of a {@link Transaction}. Its condition is tested against the state before it. */
public sealed interface Operation {
  /** Whether it may change its key. */
  default boolean writes() {
    return !(this instanceof ReadKey || this instanceof ReadItem);
  }

  /** Whether its result has a value. */
  boolean givesValue();

  /** Whether its result, or the failure of its condition, may bring back more than a small read. */
  default boolean fetches() {
    return givesValue();
  }

  /** The bytes of the keys and values that it carries. */
  int bytes();

  /** Their size as the limit of a transaction counts it. */
  default int size() {
    return bytes();
  }

  /** An operation on a plain key. */
  sealed interface OnKey extends Operation {
    Key key();

    /** The same on its own, less the condition of a read. */
    Command command();
  }

  /** An operation on an item. */
  sealed interface OnItem extends Operation {
    /** The same on its own, less the expectation of a read. */
    TableRequest.OfItem request();

    Expectation expectation();

    /** Whether a failed condition brings the item even if it is large. */
    boolean itemOnMismatch();

    @Override
    default int bytes() {
      return checks().bytes();
    }

    @Override
    default int size() {
      return checks().size();
    }

    /** Validates its values, as far as that needs no definition. */
    default Checks checks() {
      return Checks.of(request(), expectation());
    }
  }

  /** Puts a plain key, or with no value deletes it. The value may have a {@link Ttl}. */
  record WriteKey(Key key, @Nullable Value value, Condition condition) implements OnKey {
    @Override
    public Command command() {
      return new Command.Update(key, value, condition);
    }

    @Override
    public boolean givesValue() {
      return false;
    }

    @Override
    public int bytes() {
      return key.name().size() + (value == null ? 0 : value.bytes().size());
    }
  }

  /** Edits a plain key, as an increment does. Its result has the new value. */
  record EditKey(Key key, Edit edit, Condition condition) implements OnKey {
    @Override
    public Command command() {
      return new Command.Modify(key, edit, condition);
    }

    @Override
    public boolean givesValue() {
      return true;
    }

    @Override
    public int bytes() {
      return key.name().size() + edit.size();
    }
  }

  /** Gets a plain key, or without its value only checks it. */
  record ReadKey(Key key, Condition condition, boolean withValue) implements OnKey {
    @Override
    public Command command() {
      return new Command.Get(key);
    }

    @Override
    public boolean givesValue() {
      return withValue;
    }

    @Override
    public int bytes() {
      return key.name().size();
    }
  }

  /**
   * Puts, deletes or updates an item. Its result has what the write's {@code Returning} asks for.
   */
  record WriteItem(TableRequest.Write write) implements OnItem {
    @Override
    public TableRequest.OfItem request() {
      return write;
    }

    @Override
    public Expectation expectation() {
      return write.expectation();
    }

    @Override
    public boolean givesValue() {
      return write.returning().newItem();
    }

    @Override
    public boolean fetches() {
      return write.returning().bringsItems();
    }

    @Override
    public boolean itemOnMismatch() {
      return write.returning().itemOnMismatch();
    }
  }

  /** Gets an item, or without its value only checks it. */
  record ReadItem(
      String table, ItemKey key, Expectation expectation, boolean withValue, boolean itemOnMismatch)
      implements OnItem {
    public ReadItem(String table, ItemKey key, Expectation expectation, boolean withValue) {
      this(table, key, expectation, withValue, false);
    }

    @Override
    public boolean fetches() {
      return withValue || itemOnMismatch;
    }

    @Override
    public TableRequest.OfItem request() {
      return new TableRequest.GetItem(table, key);
    }

    @Override
    public boolean givesValue() {
      return withValue;
    }
  }
}

package chord.adapter.access;

import chord.core.ap.ApRequest;
import chord.core.flush.FlushSchedule;
import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Span;
import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Returning;
import chord.core.table.TableRequest;
import chord.core.table.format.TableKeys;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.user.Rights;
import chord.core.watch.WatchTarget;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which right a request lacks, as in {@code read key "a"}, or null if it lacks none. A kind of
 * request that it does not know is refused.
 *
 * <p>What an answer or an error would give away counts as a read. So a write needs both rights if
 * it has a condition, computes from what is stored, or returns any of that.
 */
final class RightsCheck {

  private static final String UNKNOWN = "make this kind of request";

  private RightsCheck() {}

  static @Nullable String lacking(Rights rights, Command command) {
    Key key = command.key();
    if (command instanceof Command.ListFrom list) {
      return toList(rights, list.prefix());
    } else if (command instanceof Command.ListSpan list) {
      return toList(rights, list.span());
    } else if (key.space() != Key.PLAIN) {
      return toReachInternalKey(rights, key);
    } else if (command instanceof Command.Get || command instanceof Command.GetEventual) {
      return toRead(rights, key);
    } else if (command instanceof Command.Update update) {
      return toWrite(rights, key, isCondition(update.condition()));
    } else if (command instanceof Command.Modify modify) {
      return toWrite(rights, key, isCondition(modify.condition()) || !isBlind(modify.edit()));
    } else if (command instanceof Command.FindCopies) {
      return rights.mayWrite(key.name()) ? null : toRead(rights, key);
    }
    return UNKNOWN;
  }

  static @Nullable String lacking(Rights rights, TableRequest request) {
    if (request instanceof TableRequest.ListTables) {
      return null; // The answer is filtered.
    } else if (request instanceof TableRequest.DescribeTable describe) {
      return rights.maySeeTable(describe.table())
          ? null
          : "read or write table " + Quoted.text(describe.table());
    } else if (request instanceof TableRequest.GetItem || request instanceof TableRequest.Paged) {
      return toRead(rights, ((TableRequest.OfTable) request).table());
    } else if (request instanceof TableRequest.Write write) {
      return toWrite(rights, write.table(), !isBlind(write));
    } else if (request.changesDefinition()) {
      return toWrite(rights, ((TableRequest.OfTable) request).table(), false);
    }
    return UNKNOWN;
  }

  static @Nullable String lacking(Rights rights, Transaction transaction) {
    List<Operation> operations = transaction.operations();
    String lacking = null;
    for (int i = 0; lacking == null && i < operations.size(); i++) {
      lacking = lacking(rights, operations.get(i));
    }
    return lacking;
  }

  /** The context that a write gives back has seen only what its writer already knew of. */
  static @Nullable String lacking(Rights rights, ApRequest request) {
    return request instanceof ApRequest.Get
        ? toRead(rights, request.key())
        : toWrite(rights, request.key(), false);
  }

  static @Nullable String lacking(Rights rights, WatchTarget target) {
    if (target instanceof WatchTarget.OfKey watch && watch.key().space() == Key.PLAIN) {
      return toRead(rights, watch.key());
    }
    return target instanceof WatchTarget.OfItems watch ? toRead(rights, watch.table()) : UNKNOWN;
  }

  private static @Nullable String lacking(Rights rights, Operation operation) {
    if (operation instanceof Operation.OnKey onKey && onKey.key().space() != Key.PLAIN) {
      return UNKNOWN;
    } else if (operation instanceof Operation.WriteKey write) {
      return toWrite(rights, write.key(), isCondition(write.condition()));
    } else if (operation instanceof Operation.EditKey edit) {
      return toWrite(rights, edit.key(), true);
    } else if (operation instanceof Operation.ReadKey read) {
      return toRead(rights, read.key());
    } else if (operation instanceof Operation.WriteItem write) {
      return lacking(rights, write.write());
    }
    return operation instanceof Operation.ReadItem read ? toRead(rights, read.table()) : UNKNOWN;
  }

  private static @Nullable String toRead(Rights rights, Key key) {
    return rights.mayRead(key.name()) ? null : "read key " + Quoted.bytes(key.name());
  }

  private static @Nullable String toRead(Rights rights, String table) {
    return rights.mayReadTable(table) ? null : "read table " + Quoted.text(table);
  }

  private static @Nullable String toWrite(Rights rights, Key key, boolean reads) {
    if (!rights.mayWrite(key.name())) {
      return "write key " + Quoted.bytes(key.name());
    }
    return reads ? readByWrite(toRead(rights, key)) : null;
  }

  private static @Nullable String toWrite(Rights rights, String table, boolean reads) {
    if (!rights.mayWriteTable(table)) {
      return "write table " + Quoted.text(table);
    }
    return reads ? readByWrite(toRead(rights, table)) : null;
  }

  private static @Nullable String readByWrite(@Nullable String lacking) {
    return lacking == null
        ? null
        : lacking + ", and this write tests, uses or returns what it holds";
  }

  /** A scan of everything is always answered, if only with nothing, so that an export works. */
  static @Nullable String toList(Rights rights, Bytes prefix) {
    return prefix.size() == 0 || rights.mayReadSome(prefix)
        ? null
        : "read any key that starts with " + Quoted.bytes(prefix);
  }

  /** {@link Listings} filters the catalog, and checks whose items a span has. */
  private static @Nullable String toList(Rights rights, Span span) {
    return switch (span.space()) {
      case Key.PLAIN, Key.ALWAYS_WRITABLE, Span.MEMCACHED_ITEMS -> toList(rights, span.prefix());
      case TableKeys.DEFINITIONS, TableKeys.ITEMS -> null;
      default -> UNKNOWN;
    };
  }

  private static @Nullable String toReachInternalKey(Rights rights, Key key) {
    if (!key.equals(FlushSchedule.KEY)) {
      return UNKNOWN;
    }
    return rights.mayWriteAll(Bytes.EMPTY) && rights.mayReadAll(Bytes.EMPTY)
        ? null
        : "flush, which reads and writes every key";
  }

  private static boolean isCondition(Condition condition) {
    return !(condition instanceof Condition.Always);
  }

  /** Whether the edit's outcome tells nothing of the value but that there is one. */
  private static boolean isBlind(Edit edit) {
    return edit instanceof Edit.Replace
        || edit instanceof Edit.Extend
        || (edit instanceof Edit.Touch touch && !touch.withBytes());
  }

  private static boolean isBlind(TableRequest.Write write) {
    Returning returning = write.returning();
    if (!write.expectation().equals(Expectation.NONE)
        || returning.bringsItems()
        || returning.size()) {
      return false;
    }
    return write instanceof TableRequest.UpdateItem update
        ? update.update().changes().stream().allMatch(RightsCheck::isBlind)
        : write instanceof TableRequest.PutItem || write instanceof TableRequest.DeleteItem;
  }

  /** Any other change can fail on what the item holds, and its error would tell. */
  private static boolean isBlind(Change change) {
    return change.path().steps().isEmpty()
        && (change instanceof Change.Remove
            || (change instanceof Change.Assign assign && assign.value() instanceof Attribute));
  }
}

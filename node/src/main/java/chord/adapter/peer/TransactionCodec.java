package chord.adapter.peer;

import static chord.adapter.peer.Codecs.each;
import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.TableCommandCodec.bytes;

import chord.core.replication.Attempt;
import chord.core.replication.Claim;
import chord.core.replication.Command;
import chord.core.replication.Key;
import chord.core.table.Attribute;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemKey;
import chord.core.table.Returning;
import chord.core.table.TableRequest;
import chord.core.table.format.ItemFormat;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionCommand;
import chord.proto.peer.v1.OwnerProto;
import chord.proto.peer.v1.TableCommandProto;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;

/** What transactions ask of the leader of a key. */
final class TransactionCodec {
  /** Longer than any request lasts, and short enough that no sum of times overflows. */
  private static final Duration LONGEST = Duration.ofDays(1);

  private TransactionCodec() {}

  /** Adds all of the command but its key. */
  static OwnerProto.Command.Builder encode(
      TransactionCommand command, OwnerProto.Command.Builder out) {
    if (command instanceof TransactionCommand.Prepare prepare) {
      return CommandCodec.encode(prepare.command(), out)
          .setPrepareFor(RecordCodec.encode(prepare.claim().attempt()))
          .setPatienceNanos(prepare.claim().patience().toNanos())
          .setAgeNanos(prepare.claim().age().toNanos());
    } else if (command instanceof TransactionCommand.Resolve resolve) {
      ByteString attempt = RecordCodec.encode(resolve.attempt());
      return resolve.committed() ? out.setApplyIntent(attempt) : out.setDropIntent(attempt);
    } else if (command instanceof TransactionCommand.LookUp lookUp) {
      return out.setLookUp(lookUp.attempt().id());
    }
    TransactionCommand.Execute execute = (TransactionCommand.Execute) command;
    return out.setExecute(
        encode(execute.transaction()).setTimeoutNanos(execute.timeout().toNanos()));
  }

  static Command prepare(Command command, OwnerProto.Command in) {
    Attempt attempt = RecordCodec.attempt(in.getPrepareFor());
    return new TransactionCommand.Prepare(
        command, new Claim(attempt, duration(in.getPatienceNanos()), duration(in.getAgeNanos())));
  }

  static Command execute(Key key, OwnerProto.Transaction in) {
    return new TransactionCommand.Execute(
        RecordCodec.ofDecision(key), transaction(in), duration(in.getTimeoutNanos()));
  }

  private static Duration duration(long nanos) {
    require(nanos >= 0 && nanos <= LONGEST.toNanos(), "a time is out of range");
    return Duration.ofNanos(nanos);
  }

  private static OwnerProto.Transaction.Builder encode(Transaction transaction) {
    var out =
        OwnerProto.Transaction.newBuilder()
            .addAllOperations(each(transaction.operations(), TransactionCodec::encode));
    Transaction.Token token = transaction.token();
    return token == null
        ? out
        : out.setToken(RecordCodec.encode(token.name()))
            .setFingerprint(RecordCodec.encode(token.fingerprint()));
  }

  private static Transaction transaction(OwnerProto.Transaction in) {
    return new Transaction(
        each(in.getOperationsList(), TransactionCodec::operation),
        in.getToken().isEmpty()
            ? null
            : new Transaction.Token(bytes(in.getToken()), bytes(in.getFingerprint())));
  }

  private static OwnerProto.Operation encode(Operation operation) {
    var out =
        OwnerProto.Operation.newBuilder()
            .setOnlyReads(!operation.writes())
            .setWithValue(operation.givesValue());
    if (operation instanceof Operation.OnItem on) {
      return out.setOnItem(encodeOnItem(on)).build();
    }
    Command command =
        operation instanceof Operation.ReadKey read
            ? new Command.Update(read.key(), null, read.condition())
            : ((Operation.OnKey) operation).command();
    return out.setOnKey(CommandCodec.encode(command)).build();
  }

  private static Operation operation(OwnerProto.Operation in) {
    if (in.hasOnItem()) {
      return onItem(in.getOnItem(), in.getOnlyReads(), in.getWithValue());
    }
    Key key = RecordCodec.key(in.getOnKey().getKey());
    require(key.space() == Key.PLAIN, "an operation's key is not plain");
    if (in.getOnKey().hasModify()) {
      Command.Modify modify = WriteCodec.modify(key, in.getOnKey().getModify());
      return new Operation.EditKey(key, modify.edit(), modify.condition());
    }
    Command.Update update = WriteCodec.update(key, in.getOnKey().getUpdate());
    return in.getOnlyReads()
        ? new Operation.ReadKey(key, update.condition(), in.getWithValue())
        : new Operation.WriteKey(key, update.value(), update.condition());
  }

  private static TableCommandProto.ItemOperation.Builder encodeOnItem(Operation.OnItem operation) {
    TableRequest.OfItem request = operation.request();
    var out = TableCommandProto.ItemOperation.newBuilder().setTable(request.table());
    var write =
        TableCommandCodec.encode(
            operation.expectation(),
            request instanceof TableRequest.UpdateItem update ? update.update() : null,
            operation instanceof Operation.ReadItem read
                ? Returning.NOTHING.withItemOnMismatch(read.itemOnMismatch())
                : ((TableRequest.Write) request).returning());
    if (request instanceof TableRequest.PutItem put) {
      write
          .setItem(RecordCodec.encode(ItemFormat.encode(put.item())))
          .setSkipUnfitIndexes(put.skipUnfitIndexes());
    } else {
      ItemKey key = ((TableRequest.ByKey) request).key();
      key.values().forEach(value -> out.addKey(RecordCodec.encode(ItemFormat.encode(value))));
      out.addAllKeyNames(key.names());
    }
    return out.setWrite(write);
  }

  private static Operation onItem(
      TableCommandProto.ItemOperation in, boolean onlyReads, boolean withValue) {
    String table = in.getTable();
    TableCommandProto.WriteItem write = in.getWrite();
    Expectation expectation = TableCommandCodec.expectation(write);
    Returning returning = ExpressionCodec.returning(write.getReturning());
    if (write.hasItem()) {
      Item item = ItemFormat.item(bytes(write.getItem()));
      return new Operation.WriteItem(
          new TableRequest.PutItem(
              table, item, expectation, write.getSkipUnfitIndexes(), returning));
    }
    ItemKey key = itemKey(in.getKeyList(), in.getKeyNamesList());
    if (onlyReads) {
      return new Operation.ReadItem(table, key, expectation, withValue, returning.itemOnMismatch());
    }
    return new Operation.WriteItem(
        write.hasUpdate()
            ? new TableRequest.UpdateItem(
                table, key, ExpressionCodec.update(write.getUpdate()), expectation, returning)
            : new TableRequest.DeleteItem(table, key, expectation, returning));
  }

  private static ItemKey itemKey(List<ByteString> in, List<String> names) {
    require(in.size() == 1 || in.size() == 2, "an item's key has one value or two");
    require(names.isEmpty() || names.size() == in.size(), "a key names some of its values only");
    List<Attribute> values = each(in, value -> ItemFormat.attribute(bytes(value)));
    return new ItemKey(
        values.get(0), values.size() == 1 ? null : values.get(1), List.copyOf(names));
  }
}

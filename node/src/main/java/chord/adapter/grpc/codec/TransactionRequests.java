package chord.adapter.grpc.codec;

import static chord.adapter.grpc.codec.KeyCodec.bytes;
import static chord.adapter.grpc.codec.KeyCodec.key;

import chord.adapter.grpc.codec.ItemCodec.InvalidRequestException;
import chord.adapter.wire.Fingerprints;
import chord.core.id.Bytes;
import chord.core.replication.Condition;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.core.table.Expectation;
import chord.core.table.Returning;
import chord.core.table.TableRequest;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.proto.Operations;
import chord.proto.v1.ItemName;
import chord.proto.v1.ItemPut;
import chord.proto.v1.ItemUpdate;
import chord.proto.v1.KeyPut;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactionOperation;
import chord.proto.v1.WriteCondition;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Turns a request for a transaction into the core's, or throws {@link InvalidRequestException}. */
public final class TransactionRequests {
  /** Only requests under one token are compared, so half of a SHA-256 is plenty. */
  private static final int FINGERPRINT_BYTES = 16;

  private static final int BUFFER_BYTES = 512;

  private TransactionRequests() {}

  public static Transaction of(TransactRequest request) {
    obey(Operations.check(request));
    List<Operation> operations = new ArrayList<>(request.getOperationsCount());
    for (TransactionOperation operation : request.getOperationsList()) {
      try {
        obey(Operations.check(operation));
        operations.add(Operations.isOnItem(operation) ? onItem(operation) : onKey(operation));
      } catch (InvalidRequestException e) {
        throw e.inOperation(operations.size());
      }
    }
    return new Transaction(
        operations,
        request.getToken().isEmpty()
            ? null
            : new Transaction.Token(bytes(request.getToken()), fingerprint(request)));
  }

  private static Operation onKey(TransactionOperation operation) {
    Condition condition = condition(operation.getCondition());
    Key key = key(Operations.keyOf(operation));
    return switch (operation.getActionCase()) {
      case PUT -> new Operation.WriteKey(key, value(operation.getPut()), condition);
      case DELETE -> new Operation.WriteKey(key, null, condition);
      case INCREMENT ->
          new Operation.EditKey(key, KeyCodec.addition(operation.getIncrement()), condition);
      default -> new Operation.ReadKey(key, condition, operation.hasGet());
    };
  }

  private static Operation onItem(TransactionOperation operation) {
    Expectation expectation = TableRequests.expectation(operation.getCondition());
    Returning returning =
        TableRequests.returning(operation.getReturnItems(), operation.hasUpdateItem());
    return switch (operation.getActionCase()) {
      case PUT_ITEM -> put(operation.getPutItem(), expectation, returning);
      case UPDATE_ITEM -> update(operation.getUpdateItem(), expectation, returning);
      case DELETE_ITEM -> delete(operation.getDeleteItem(), expectation, returning);
      case GET_ITEM -> read(operation.getGetItem(), expectation, true);
      default -> read(operation.getCheckItem(), expectation, false);
    };
  }

  private static Operation put(ItemPut put, Expectation expectation, Returning returning) {
    return new Operation.WriteItem(
        new TableRequest.PutItem(
            put.getTable(), ItemCodec.item(put.getItemMap()), expectation, false, returning));
  }

  private static Operation update(ItemUpdate update, Expectation expectation, Returning returning) {
    return new Operation.WriteItem(
        new TableRequest.UpdateItem(
            update.getTable(),
            TableRequests.key(update.getKey()),
            Expressions.update(update.getChangesList()),
            expectation,
            returning));
  }

  private static Operation delete(ItemName item, Expectation expectation, Returning returning) {
    return new Operation.WriteItem(
        new TableRequest.DeleteItem(
            item.getTable(), TableRequests.key(item.getKey()), expectation, returning));
  }

  private static Operation read(ItemName item, Expectation expectation, boolean withValue) {
    return new Operation.ReadItem(
        item.getTable(), TableRequests.key(item.getKey()), expectation, withValue);
  }

  private static Value value(KeyPut put) {
    long expiresAt = put.hasTtlMillis() ? Ttl.ofMillis(put.getTtlMillis()) : Value.FOREVER;
    return new Value(bytes(put.getValue()), put.getFlags(), Value.NATIVE, expiresAt);
  }

  private static Condition condition(WriteCondition condition) {
    if (condition.hasVersion()) {
      return new Condition.IfVersion(new Stamp(condition.getVersion()));
    } else if (condition.hasExists()) {
      return condition.getExists() ? new Condition.IfPresent() : new Condition.IfAbsent();
    }
    return Condition.ALWAYS;
  }

  /** A client may write a map in any order, so the operations are serialized anew, in one order. */
  private static Bytes fingerprint(TransactRequest request) {
    try {
      MessageDigest digest = Fingerprints.newDigest();
      CodedOutputStream out =
          CodedOutputStream.newInstance(
              new DigestOutputStream(OutputStream.nullOutputStream(), digest), BUFFER_BYTES);
      out.useDeterministicSerialization();
      for (TransactionOperation operation : request.getOperationsList()) {
        out.writeMessageNoTag(operation);
      }
      out.flush();
      return Bytes.wrap(Arrays.copyOf(digest.digest(), FINGERPRINT_BYTES));
    } catch (IOException e) {
      throw new AssertionError("a digest does no I/O", e);
    }
  }

  private static void obey(Optional<String> brokenRule) {
    if (brokenRule.isPresent()) {
      throw new InvalidRequestException(brokenRule.get());
    }
  }
}

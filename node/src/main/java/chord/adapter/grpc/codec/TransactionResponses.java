package chord.adapter.grpc.codec;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.format.ItemFormat;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionOutcome;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Result;
import chord.proto.Limits;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.Failure;
import chord.proto.v1.OperationResult;
import chord.proto.v1.StoredItem;
import chord.proto.v1.TransactResponse;
import io.grpc.Status;
import java.util.function.IntPredicate;

/** Turns the outcomes of transactions into responses and failures. */
public final class TransactionResponses {
  /** The most bytes of content in a response, which may follow a full frame in one message. */
  public static final int MOST_BYTES = Limits.MAX_MESSAGE_BYTES - 2 * Limits.MAX_FRAME_BYTES;

  private TransactionResponses() {}

  /**
   * Leaves out the content that does not fit in these bytes. The core bounds the results, but small
   * values take several times the room in a message that they do in an item.
   */
  public static TransactResponse of(Transaction transaction, Committed committed, int bytes) {
    TransactResponse.Builder response = TransactResponse.newBuilder();
    int room = bytes;
    for (Result result : committed.results()) {
      OperationResult.Builder out = response.addResultsBuilder();
      Stamp version = result.version();
      Value value = result.value();
      if (version != null) {
        out.setExists(true).setVersion(version.bits());
      }
      if (version != null && value != null) {
        room -=
            isOnItem(transaction, response.getResultsCount() - 1)
                ? setItem(out, value, version, room)
                : setValue(out, value, room);
      }
      if (result.old() != null) {
        room -= setOldItem(out, result.old(), room);
      }
    }
    return response.build();
  }

  /** The failure for any outcome but {@link Committed}. */
  public static Failure failure(
      Transaction transaction, CommandOutcome outcome, IntPredicate hasRoom) {
    if (outcome instanceof TransactionOutcome.Failed failed) {
      return FailureCodec.inOperation(
          failed.operation(),
          isOnItem(transaction, failed.operation())
              ? Mismatches.ofItem(
                  failed.present().map(value -> ItemFormat.item(value.bytes())), hasRoom)
              : Mismatches.ofKey(failed.present(), hasRoom));
    } else if (outcome instanceof TransactionOutcome.Invalid invalid) {
      Failure failure = FailureCodec.refusal(Status.INVALID_ARGUMENT, invalid.refusal().message());
      return invalid.operation() == TransactionOutcome.Invalid.WHOLE
          ? failure
          : FailureCodec.inOperation(invalid.operation(), failure);
    }
    return FailureCodec.failureOf(outcome);
  }

  /** Returns the room that it took, which for content that is left out is all. */
  private static int setValue(OperationResult.Builder out, Value value, int room) {
    if (value.bytes().size() > room) {
      out.setLeftOut(true);
      return room;
    }
    out.setValue(unsafeWrap(value.bytes().unwrap())).setExpiresAtMillis(value.expiresAt());
    return value.bytes().size();
  }

  /** The same for an item, which is not even decoded once the room has run out. */
  private static int setItem(OperationResult.Builder out, Value value, Stamp version, int room) {
    StoredItem item = room == 0 ? null : ItemCodec.stored(ItemFormat.item(value.bytes()), version);
    if (item == null || item.getSerializedSize() > room) {
      out.setLeftOut(true);
      return room;
    }
    out.setItem(item);
    return item.getSerializedSize();
  }

  private static int setOldItem(OperationResult.Builder out, Bytes stored, int room) {
    AttributeMap old = room == 0 ? null : ItemCodec.map(ItemFormat.item(stored));
    if (old == null || old.getSerializedSize() > room) {
      out.setOldLeftOut(true);
      return room;
    }
    out.setOldItem(old);
    return old.getSerializedSize();
  }

  private static boolean isOnItem(Transaction transaction, int index) {
    Operation operation = transaction.operations().get(index);
    return operation instanceof Operation.WriteItem || operation instanceof Operation.ReadItem;
  }
}

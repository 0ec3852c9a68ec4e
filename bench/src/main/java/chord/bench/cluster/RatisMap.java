package chord.bench.cluster;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;

/**
 * The least state machine that serves puts and gets: a hash map in memory. It takes no snapshots,
 * so a restart replays the whole log.
 *
 * <p>A write is the key's length, the key and the value. A query is the key, and its answer is the
 * value, or empty if there is none.
 */
final class RatisMap extends BaseStateMachine {
  private final Map<ByteString, ByteString> values = new ConcurrentHashMap<>();

  static Message put(byte[] key, byte[] value) {
    ByteBuffer write = ByteBuffer.allocate(Integer.BYTES + key.length + value.length);
    write.putInt(key.length).put(key).put(value);
    return Message.valueOf(UnsafeByteOperations.unsafeWrap(write.array()));
  }

  static Message get(byte[] key) {
    return Message.valueOf(UnsafeByteOperations.unsafeWrap(key));
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    ByteString write = entry.getStateMachineLogEntry().getLogData();
    int keyEnd = Integer.BYTES + write.asReadOnlyByteBuffer().getInt();
    values.put(write.substring(Integer.BYTES, keyEnd), write.substring(keyEnd));
    updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
    return CompletableFuture.completedFuture(Message.EMPTY);
  }

  @Override
  public CompletableFuture<Message> query(Message key) {
    return CompletableFuture.completedFuture(
        Message.valueOf(values.getOrDefault(key.getContent(), ByteString.EMPTY)));
  }
}

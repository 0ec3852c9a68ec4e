package chord.adapter.grpc.codec;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.replication.Ttl;
import chord.core.replication.Value;
import chord.proto.v1.Consistency;
import chord.proto.v1.Entry;
import chord.proto.v1.GetResponse;
import chord.proto.v1.GetResult;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.IncrementResponse;
import chord.proto.v1.PutResult;
import chord.proto.v1.TouchRequest;
import chord.proto.v1.TouchResponse;
import com.google.protobuf.ByteString;
import java.nio.charset.StandardCharsets;

/** Plain keys and values, between the public API's messages and the core's. */
public final class KeyCodec {
  private KeyCodec() {}

  public static Command read(ByteString name, Consistency consistency) {
    return consistency == Consistency.CONSISTENCY_EVENTUAL
        ? new Command.GetEventual(key(name))
        : new Command.Get(key(name));
  }

  public static GetResponse response(CommandOutcome.Found found) {
    return GetResponse.newBuilder()
        .setValue(unsafeWrap(found.value().bytes().unwrap()))
        .setVersion(found.version().bits())
        .setExpiresAtMillis(found.value().expiresAt())
        .build();
  }

  public static Command put(Entry entry) {
    Value value =
        new Value(
            bytes(entry.getValue()),
            entry.getFlags(),
            entry.getOriginValue(),
            entry.getExpiresAtMillis());
    return new Command.Update(key(entry.getKey()), value, Condition.ALWAYS);
  }

  public static PutResult putResult(CommandOutcome outcome) {
    return outcome instanceof CommandOutcome.Written written
        ? PutResult.newBuilder().setVersion(written.version().bits()).build()
        : FailureCodec.putResult(FailureCodec.failureOf(outcome));
  }

  public static Command.Modify increment(IncrementRequest request) {
    return new Command.Modify(key(request.getKey()), addition(request), Condition.ALWAYS);
  }

  static Edit addition(IncrementRequest request) {
    long expiresAt = request.hasTtlMillis() ? Ttl.ofMillis(request.getTtlMillis()) : Value.FOREVER;
    return new Edit.Add(request.getBy(), expiresAt);
  }

  public static IncrementResponse incremented(CommandOutcome.Edited edited) {
    return IncrementResponse.newBuilder()
        .setValue(
            Long.parseLong(new String(edited.value().bytes().unwrap(), StandardCharsets.US_ASCII)))
        .setVersion(edited.version().bits())
        .setExpiresAtMillis(edited.value().expiresAt())
        .build();
  }

  public static Command.Modify touch(TouchRequest request) {
    long expiresAt = request.hasTtlMillis() ? Ttl.ofMillis(request.getTtlMillis()) : Value.FOREVER;
    Condition condition =
        request.hasIfVersion()
            ? new Condition.IfVersion(new Stamp(request.getIfVersion()))
            : Condition.ALWAYS;
    return new Command.Modify(
        key(request.getKey()),
        new Edit.Touch(expiresAt, false, request.getOnlyExtend()),
        condition);
  }

  public static TouchResponse touched(CommandOutcome.Edited edited) {
    return TouchResponse.newBuilder()
        .setVersion(edited.version().bits())
        .setExpiresAtMillis(edited.value().expiresAt())
        .build();
  }

  public static Key key(ByteString name) {
    return Key.plain(bytes(name));
  }

  public static Bytes bytes(ByteString bytes) {
    return Bytes.wrap(bytes.toByteArray());
  }

  /** One get of a batch. */
  public static GetResult result(CommandOutcome outcome) {
    GetResult.Builder result = GetResult.newBuilder();
    if (outcome instanceof CommandOutcome.Found found) {
      return result.setFound(response(found)).build();
    }
    return outcome instanceof CommandOutcome.NotFound
        ? result.setAbsent(true).build()
        : result.setUnavailable(FailureCodec.failureOf(outcome).getReason()).build();
  }
}

package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.proto.Limits;
import chord.proto.peer.v1.RecordProto;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;

/** Keys, values and records. Encoding shares their bytes, which are immutable, rather than copy. */
final class RecordCodec {
  private RecordCodec() {}

  static ByteString encode(Bytes bytes) {
    return UnsafeByteOperations.unsafeWrap(bytes.unwrap());
  }

  static RecordProto.Key encode(Key key) {
    return RecordProto.Key.newBuilder()
        .setPoint(IdCodec.encode(key.point()))
        .setSpace(key.space())
        .setName(encode(key.name()))
        .setSortKey(encode(key.sortKey()))
        .build();
  }

  static RecordProto.Value encode(Value value) {
    return RecordProto.Value.newBuilder()
        .setBytes(encode(value.bytes()))
        .setFlags(value.flags())
        .setOrigin(value.origin())
        .setExpiresAt(value.expiresAt())
        .build();
  }

  static RecordProto.KeyRecord encode(KeyRecord record) {
    var out =
        RecordProto.KeyRecord.newBuilder()
            .setKey(encode(record.key()))
            .setStamp(record.stamp().bits())
            .setVersion(record.version().bits())
            .setWrittenAt(record.writtenAt());
    if (record.value() != null) {
      out.setValue(encode(record.value()));
    }
    if (record.intent() != null) {
      out.setIntent(IntentCodec.encode(record.intent()));
    }
    return out.build();
  }

  static RecordProto.Span encode(Span span) {
    return RecordProto.Span.newBuilder()
        .setLow(encode(span.low()))
        .setHigh(encode(span.high()))
        .setSpace(span.space())
        .setPrefix(encode(span.prefix()))
        .setDescending(span.descending())
        .setRecords(span.records())
        .setBytes(span.bytes())
        .build();
  }

  /** A name, a sort key or a prefix in this space. */
  static Bytes keyBytes(int space, ByteString in) {
    require(
        in.size() <= (space == Key.PLAIN ? Limits.MAX_KEY_BYTES : Key.MOST_BYTES),
        "a key is too long");
    return in.isEmpty() ? Bytes.EMPTY : Bytes.wrap(in.toByteArray());
  }

  static Key key(RecordProto.Key in) {
    return key(IdCodec.point(in.getPoint()), in.getSpace(), in.getName(), in.getSortKey());
  }

  static Key key(Point point, int space, ByteString name, ByteString sortKey) {
    return new Key(point, space, keyBytes(space, name), keyBytes(space, sortKey));
  }

  /** A decision holds the keys of its transaction beside the results, and so may be larger. */
  static Bytes valueBytes(int space, ByteString in) {
    require(
        in.size() <= (space == Key.DECISIONS ? Limits.MAX_MESSAGE_BYTES : Limits.MAX_VALUE_BYTES),
        "a value is too long");
    return Bytes.wrap(in.toByteArray());
  }

  static Value value(RecordProto.Value in) {
    return value(Key.PLAIN, in);
  }

  private static Value value(int space, RecordProto.Value in) {
    return new Value(
        valueBytes(space, in.getBytes()), in.getFlags(), in.getOrigin(), in.getExpiresAt());
  }

  static KeyRecord record(RecordProto.KeyRecord in) {
    return new KeyRecord(
        key(in.getKey()),
        new Stamp(in.getStamp()),
        new Stamp(in.getVersion()),
        in.hasValue() ? value(in.getKey().getSpace(), in.getValue()) : null,
        in.getWrittenAt(),
        in.hasIntent() ? IntentCodec.intent(in.getIntent()) : null);
  }

  static Span span(RecordProto.Span in) {
    return new Span(
        key(in.getLow()),
        key(in.getHigh()),
        in.getSpace(),
        keyBytes(in.getSpace(), in.getPrefix()),
        in.getDescending(),
        in.getRecords(),
        pageBytes(in.getBytes()));
  }

  private static int pageBytes(int in) {
    require(in >= 0 && in <= EnvelopeCodec.MAX_BYTES, "page size out of range");
    return in;
  }
}

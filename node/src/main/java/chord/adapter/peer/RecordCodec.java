package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;

import chord.core.id.Bytes;
import chord.core.replication.Intent;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.proto.Limits;
import chord.proto.peer.v1.RecordProto;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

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

  static RecordProto.NameSpan encode(NameSpan span) {
    var out =
        RecordProto.NameSpan.newBuilder()
            .setPrefix(encode(span.prefix()))
            .setAfter(encode(span.after()))
            .setLimit(span.limit());
    return (span.through() == null ? out : out.setThrough(encode(span.through()))).build();
  }

  static NameSpan nameSpan(RecordProto.NameSpan in) {
    return new NameSpan(
        keyBytes(Key.PLAIN, in.getPrefix()),
        keyBytes(Key.PLAIN, in.getAfter()),
        in.hasThrough() ? keyBytes(Key.PLAIN, in.getThrough()) : null,
        in.getLimit());
  }

  /** A name, a sort key or a prefix in this space. */
  static Bytes keyBytes(int space, ByteString in) {
    checkKeyBytes(space, in.size());
    return in.isEmpty() ? Bytes.EMPTY : Bytes.wrap(in.toByteArray());
  }

  static Key key(RecordProto.Key in) {
    int space = in.getSpace();
    return new Key(
        IdCodec.point(in.getPoint()),
        space,
        keyBytes(space, in.getName()),
        keyBytes(space, in.getSortKey()));
  }

  static Bytes valueBytes(int space, ByteString in) {
    checkValueBytes(space, in.size());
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

  /** Holds a record that came in its stored form to the same limits. */
  static KeyRecord checked(KeyRecord record) {
    check(record.key(), record.value());
    Intent intent = record.intent();
    if (intent != null) {
      check(IntentCodec.ofDecision(intent.attempt().decision()), null);
      check(record.key(), intent.value());
    }
    return record;
  }

  private static void check(Key key, @Nullable Value value) {
    int keyPart = Math.max(key.name().size(), key.sortKey().size());
    checkSizes(key.space(), keyPart, value == null ? 0 : value.bytes().size());
  }

  static void checkSizes(int space, int longerPartOfKey, int valueBytes) {
    checkKeyBytes(space, longerPartOfKey);
    checkValueBytes(space, valueBytes);
  }

  private static void checkKeyBytes(int space, int bytes) {
    require(
        bytes <= (space == Key.PLAIN ? Limits.MAX_KEY_BYTES : Key.MOST_BYTES), "a key is too long");
  }

  /** A decision holds the keys of its transaction beside the results, and so may be larger. */
  private static void checkValueBytes(int space, int bytes) {
    require(
        bytes <= (space == Key.DECISIONS ? Limits.MAX_MESSAGE_BYTES : Limits.MAX_VALUE_BYTES),
        "a value is too long");
  }
}

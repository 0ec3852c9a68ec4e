package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.Codecs.unpack;

import chord.core.id.Bytes;
import chord.core.replication.Attempt;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.RecordFormat;
import chord.core.replication.Span;
import chord.core.replication.StoredRecord;
import chord.core.replication.Value;
import chord.proto.Limits;
import chord.proto.peer.v1.RecordProto;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;

/** Keys, values and records, as {@code record.proto} describes them. */
final class RecordCodec {
  private RecordCodec() {}

  static ByteString encode(Bytes bytes) {
    return UnsafeByteOperations.unsafeWrap(bytes.unwrap());
  }

  static ByteString encode(Key key) {
    return UnsafeByteOperations.unsafeWrap(key.toBytes());
  }

  static ByteString encode(Attempt attempt) {
    ByteBuffer out = ByteBuffer.allocate(Long.BYTES + attempt.decision().bytes());
    attempt.decision().write(out.putLong(attempt.id()));
    return UnsafeByteOperations.unsafeWrap(out.array());
  }

  static RecordProto.Value encode(Value value) {
    return RecordProto.Value.newBuilder()
        .setBytes(encode(value.bytes()))
        .setFlags(value.flags())
        .setOrigin(value.origin())
        .setExpiresAt(value.expiresAt())
        .build();
  }

  static ByteString encode(KeyRecord record) {
    int key = record.key().bytes();
    int rest = RecordFormat.recordBytes(record);
    ByteBuffer out = ByteBuffer.allocate(2 * Integer.BYTES + key + rest);
    RecordFormat.writeRecord(record.key().write(out.putInt(key)).putInt(rest), record);
    return UnsafeByteOperations.unsafeWrap(out.array());
  }

  /** How many bytes {@link #writeHead} writes. */
  static int headBytes(StoredRecord record) {
    return 2 * Integer.BYTES + record.storedKey().length - 1;
  }

  /** Writes what comes before a record's own bytes. Its key loses the prefix of its stored form. */
  static void writeHead(ByteBuffer out, StoredRecord record) {
    byte[] key = record.storedKey();
    out.putInt(key.length - 1).put(key, 1, key.length - 1).putInt(record.bytes().length);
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

  static Key key(ByteString in) {
    return unpack(in, RecordCodec::readKey);
  }

  static Attempt attempt(ByteString in) {
    return unpack(
        in,
        bytes -> {
          long id = bytes.getLong();
          return new Attempt(ofDecision(readKey(bytes)), id);
        });
  }

  static Key ofDecision(Key key) {
    require(key.space() == Key.DECISIONS, "a decision is outside its space");
    return key;
  }

  private static Key readKey(ByteBuffer in) {
    Key key = Key.read(in);
    checkKeyBytes(key.space(), Math.max(key.name().size(), key.sortKey().size()));
    return key;
  }

  static Bytes valueBytes(int space, ByteString in) {
    checkValueBytes(space, in.size());
    return Bytes.wrap(in.toByteArray());
  }

  static Value value(RecordProto.Value in) {
    return new Value(
        valueBytes(Key.PLAIN, in.getBytes()), in.getFlags(), in.getOrigin(), in.getExpiresAt());
  }

  static KeyRecord record(ByteString in) {
    return unpack(in, bytes -> read(bytes).decode());
  }

  static StoredRecord read(ByteBuffer in) {
    byte[] key = array(in, 1);
    key[0] = RecordFormat.PREFIX;
    StoredRecord record = new StoredRecord(key, array(in, 0));
    record.check(RecordCodec::checkSizes);
    return record;
  }

  /** Reads a length and that many bytes, into an array that leaves some room before them. */
  private static byte[] array(ByteBuffer in, int room) {
    int length = in.getInt();
    require(length >= 0 && length <= in.remaining(), "a record is cut short");
    byte[] bytes = new byte[room + length];
    in.get(bytes, room, length);
    return bytes;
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

  private static void checkSizes(int space, int longerPartOfKey, int valueBytes) {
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

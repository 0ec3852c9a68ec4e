package chord.core.replication;

import chord.core.id.Bytes;
import chord.core.id.Point;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a record, in a store and on the way to one. Numbers are big-endian.
 *
 * <pre>
 * 'r' key  record
 *
 * key      point:20 space:1 length:2 name sortKey
 * record   plain | stamp:8 version:8 3 attempt:8 length:2 key length:4 plain [plain]
 * plain    stamp:8 version:8 kind:1 [flags:4 origin:1 expiry:8 [writtenAt:8] value]
 * kind     0 for a tombstone, 1 for a value, 2 for one with the time of its write. 3 has an intent:
 *          its attempt and decision, the record without it, and the write that it holds, if any
 * expiry   milliseconds since 1970, or 0 for none
 * </pre>
 */
public final class RecordFormat {
  /** The first byte of every record's stored key. */
  public static final byte PREFIX = 'r';

  static final byte TOMBSTONE = 0;
  static final byte VALUE = 1;
  static final byte TIMED_VALUE = 2;
  static final byte WITH_INTENT = 3;
  static final int KIND_AT = 16;

  private RecordFormat() {}

  public static byte[] recordKey(Key key) {
    return key.write(ByteBuffer.allocate(1 + key.bytes()).put(PREFIX)).array();
  }

  /** Sorts after the key of every record at the point, and before those of later points. */
  public static byte[] recordKeyAfter(Point point) {
    return point.equals(Point.MAX) ? new byte[] {PREFIX + 1} : recordKey(Key.firstAt(point.next()));
  }

  public static Key readRecordKey(byte[] bytes) {
    return Key.read(ByteBuffer.wrap(bytes, 1, bytes.length - 1));
  }

  /** All of a record but its key. */
  public static byte[] record(KeyRecord record) {
    return writeRecord(ByteBuffer.allocate(recordBytes(record)), record).array();
  }

  /** How many bytes {@link #writeRecord} writes. */
  public static int recordBytes(KeyRecord record) {
    int present = plainBytes(record.value(), record.writtenAt());
    Intent intent = record.intent();
    if (intent == null) {
      return present;
    }
    int next = intent.version() == null ? 0 : plainBytes(intent.value(), KeyRecord.UNTIMED);
    return headerBytes(WITH_INTENT) + intent.attempt().decision().bytes() + present + next;
  }

  /** Writes all of a record but its key. */
  public static ByteBuffer writeRecord(ByteBuffer out, KeyRecord record) {
    Intent intent = record.intent();
    if (intent != null) {
      Key decision = intent.attempt().decision();
      out.putLong(record.stamp().bits()).putLong(record.version().bits()).put(WITH_INTENT);
      decision.write(out.putLong(intent.attempt().id()).putShort((short) decision.bytes()));
      out.putInt(plainBytes(record.value(), record.writtenAt()));
    }
    writePlain(out, record.stamp(), record.version(), record.value(), record.writtenAt());
    if (intent != null && intent.version() != null) {
      writePlain(out, record.stamp(), intent.version(), intent.value(), KeyRecord.UNTIMED);
    }
    return out;
  }

  private static void writePlain(
      ByteBuffer out, Stamp stamp, Stamp version, @Nullable Value value, long writtenAt) {
    byte kind = plainKind(value, writtenAt);
    out.putLong(stamp.bits()).putLong(version.bits()).put(kind);
    if (value != null) {
      out.putInt(value.flags()).put((byte) value.origin()).putLong(value.expiresAt());
      if (kind == TIMED_VALUE) {
        out.putLong(writtenAt);
      }
      out.put(value.bytes().unwrap());
    }
  }

  private static int plainBytes(@Nullable Value value, long writtenAt) {
    return headerBytes(plainKind(value, writtenAt)) + (value == null ? 0 : value.bytes().size());
  }

  private static byte plainKind(@Nullable Value value, long writtenAt) {
    return value == null ? TOMBSTONE : writtenAt == KeyRecord.UNTIMED ? VALUE : TIMED_VALUE;
  }

  static int headerBytes(byte kind) {
    return switch (kind) {
      case TOMBSTONE -> KIND_AT + 1;
      case VALUE -> KIND_AT + 14;
      case TIMED_VALUE -> KIND_AT + 22;
      case WITH_INTENT -> KIND_AT + 15;
      default -> throw new IllegalArgumentException("unknown kind of record");
    };
  }

  /** Whether two values of a stored key are records, of which the first is the later. */
  public static boolean isLaterRecord(byte[] key, byte[] value, byte[] other) {
    return key[0] == PREFIX && readStamp(value).isAfter(readStamp(other));
  }

  public static Stamp readStamp(byte[] record) {
    return new Stamp(ByteBuffer.wrap(record).getLong());
  }

  /** The size of a stored record's value; with an intent, roughly that of both. */
  public static int valueBytes(byte[] record) {
    return record.length - headerBytes(record[KIND_AT]);
  }

  /** The size of a stored record's value, whatever an intent may bring; -1 if it has none. */
  public static int presentValueBytes(Key key, byte[] record) {
    if (key.space() == Key.ALWAYS_WRITABLE) {
      Value header = readRecordWithoutBytes(key, record).value();
      return header == null || header.flags() == 0 ? -1 : valueBytes(record);
    } else if (record[KIND_AT] != WITH_INTENT) {
      return record[KIND_AT] == TOMBSTONE ? -1 : valueBytes(record);
    }
    Value value = readRecord(key, record).value();
    return value == null ? -1 : value.bytes().size();
  }

  /** Leaves the value's bytes out, and spares copying them. */
  public static KeyRecord readRecordWithoutBytes(Key key, byte[] bytes) {
    byte kind = bytes[KIND_AT];
    int length = kind == WITH_INTENT ? bytes.length : headerBytes(kind);
    return readRecord(key, ByteBuffer.wrap(bytes, 0, length)).withoutBytes();
  }

  public static KeyRecord readRecord(Key key, byte[] bytes) {
    return readRecord(key, ByteBuffer.wrap(bytes));
  }

  /** Reads the rest of the buffer. */
  public static KeyRecord readRecord(Key key, ByteBuffer in) {
    return in.get(in.position() + KIND_AT) == WITH_INTENT
        ? readWithIntent(key, in)
        : readPlain(key, in);
  }

  private static KeyRecord readPlain(Key key, ByteBuffer in) {
    Stamp stamp = new Stamp(in.getLong());
    Stamp version = new Stamp(in.getLong());
    byte kind = in.get();
    if (kind == TOMBSTONE) {
      return new KeyRecord(key, stamp, version, null);
    } else if (kind != VALUE && kind != TIMED_VALUE) {
      throw new IllegalArgumentException("unknown kind of record");
    }
    int flags = in.getInt();
    int origin = Byte.toUnsignedInt(in.get());
    long expiresAt = in.getLong();
    long writtenAt = kind == TIMED_VALUE ? in.getLong() : KeyRecord.UNTIMED;
    byte[] value = new byte[in.remaining()];
    in.get(value);
    return new KeyRecord(
        key, stamp, version, new Value(Bytes.wrap(value), flags, origin, expiresAt), writtenAt);
  }

  private static KeyRecord readWithIntent(Key key, ByteBuffer in) {
    long id = in.position(in.position() + KIND_AT + 1).getLong();
    Attempt attempt = new Attempt(Key.read(take(in, Short.toUnsignedInt(in.getShort()))), id);
    KeyRecord present = readPlain(key, take(in, in.getInt()));
    if (!in.hasRemaining()) {
      return present.with(Intent.toRead(attempt));
    }
    KeyRecord next = readPlain(key, in);
    return present.with(new Intent(attempt, next.version(), next.value()));
  }

  /** The next so many bytes, which are passed over. */
  private static ByteBuffer take(ByteBuffer in, int length) {
    ByteBuffer part = in.slice(in.position(), length);
    in.position(in.position() + length);
    return part;
  }
}

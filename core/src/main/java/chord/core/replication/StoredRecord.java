package chord.core.replication;

import static chord.core.replication.RecordFormat.KIND_AT;
import static chord.core.replication.RecordFormat.TOMBSTONE;
import static chord.core.replication.RecordFormat.WITH_INTENT;
import static chord.core.replication.RecordFormat.headerBytes;

import chord.core.id.Point;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A record in its {@link RecordFormat}. A leader encodes each write once, and its replicas store
 * those very bytes. They read the little that they must know in place.
 *
 * <p>The arrays are shared, and nobody may change them.
 */
public final class StoredRecord {
  /** Makes its weight about that of the {@link KeyRecord}. */
  private static final int OVERHEAD = 10;

  private static final int SPACE_AT = Point.BYTES;
  private static final int NAME_AT = SPACE_AT + 3;
  private static final int ORIGIN_AT = KIND_AT + 5;
  private static final int EXPIRY_AT = ORIGIN_AT + 1;
  private static final int DECISION_AT = KIND_AT + 11;

  private final byte[] storedKey;
  private final byte[] bytes;

  /** Takes them as they are. Use {@link #check} unless they come from a store. */
  public StoredRecord(byte[] storedKey, byte[] bytes) {
    this.storedKey = storedKey;
    this.bytes = bytes;
  }

  public static StoredRecord of(KeyRecord record) {
    return new StoredRecord(RecordFormat.recordKey(record.key()), RecordFormat.record(record));
  }

  /** Judges the sizes of a record's parts, and throws if one is too large. */
  public interface Bounds {
    void admit(int space, int longerPartOfKey, int valueBytes);
  }

  /**
   * Throws unless it can be decoded, and is within the bounds.
   *
   * @throws IllegalArgumentException if it is malformed
   * @throws IndexOutOfBoundsException if it is cut short
   */
  public void check(Bounds bounds) {
    require(storedKey[0] == RecordFormat.PREFIX);
    int keyPart = longerPart(storedKey, 1, storedKey.length);
    if (!hasIntent()) {
      bounds.admit(space(), keyPart, plainValueBytes(0, bytes.length));
      return;
    }
    int present = presentAt();
    int next = nextAt(present);
    require(next >= present && next <= bytes.length);
    require(bytes[DECISION_AT + SPACE_AT] == Key.DECISIONS);
    require(Arrays.equals(bytes, 0, Long.BYTES, bytes, present, present + Long.BYTES));
    bounds.admit(Key.DECISIONS, longerPart(bytes, DECISION_AT, present - Integer.BYTES), 0);
    bounds.admit(space(), keyPart, plainValueBytes(present, next));
    if (next < bytes.length) {
      bounds.admit(space(), keyPart, plainValueBytes(next, bytes.length));
    }
  }

  public byte[] storedKey() {
    return storedKey;
  }

  /** All but the key. */
  public byte[] bytes() {
    return bytes;
  }

  public KeyRecord decode() {
    return RecordFormat.readRecord(key(), bytes);
  }

  public KeyRecord decodeWithoutBytes() {
    return RecordFormat.readRecordWithoutBytes(key(), bytes);
  }

  public Key key() {
    return RecordFormat.readRecordKey(storedKey);
  }

  public Point point() {
    return Point.read(ByteBuffer.wrap(storedKey, 1, Point.BYTES));
  }

  public int space() {
    return Byte.toUnsignedInt(storedKey[1 + SPACE_AT]);
  }

  public Stamp stamp() {
    return RecordFormat.readStamp(bytes);
  }

  public boolean hasIntent() {
    return bytes[KIND_AT] == WITH_INTENT;
  }

  /** As {@link KeyRecord#isGarbage}. */
  public boolean isGarbage() {
    return bytes[KIND_AT] == TOMBSTONE;
  }

  /** The deadline of a value with no intent on it, and otherwise {@link Value#FOREVER}. */
  public long expiresAt() {
    return hasIntent() || isGarbage() ? Value.FOREVER : ByteBuffer.wrap(bytes).getLong(EXPIRY_AT);
  }

  /** Whether its value, or that of its intent, is a memcached item. */
  public boolean holdsItem() {
    if (!hasIntent()) {
      return isItemAt(0);
    }
    int present = presentAt();
    int next = nextAt(present);
    return isItemAt(present) || (next < bytes.length && isItemAt(next));
  }

  /** Roughly its size in a message or a queue. */
  public int weight() {
    return OVERHEAD + storedKey.length + bytes.length;
  }

  private boolean isItemAt(int plain) {
    return bytes[plain + KIND_AT] != TOMBSTONE && bytes[plain + ORIGIN_AT] == Value.MEMCACHED;
  }

  /** Where the record under an intent starts. */
  private int presentAt() {
    return DECISION_AT + lengthBefore(bytes, DECISION_AT) + Integer.BYTES;
  }

  /** Where an intent's own write starts; the end, if it only reads. */
  private int nextAt(int present) {
    return present + ByteBuffer.wrap(bytes).getInt(present - Integer.BYTES);
  }

  private int plainValueBytes(int from, int to) {
    byte kind = bytes[from + KIND_AT];
    int size = to - from - headerBytes(kind);
    require(kind != WITH_INTENT && (kind == TOMBSTONE ? size == 0 : size >= 0));
    return size;
  }

  /** The size of the name or of the sort key, of the key in [from, to). */
  private static int longerPart(byte[] in, int from, int to) {
    int name = lengthBefore(in, from + NAME_AT);
    int sortKey = to - from - NAME_AT - name;
    require(sortKey >= 0);
    return Math.max(name, sortKey);
  }

  private static int lengthBefore(byte[] in, int at) {
    return Short.toUnsignedInt(ByteBuffer.wrap(in).getShort(at - Short.BYTES));
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("a record is malformed");
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredRecord that
        && Arrays.equals(storedKey, that.storedKey)
        && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(storedKey) + stamp().hashCode();
  }

  @Override
  public String toString() {
    return decode().toString();
  }
}

package chord.core.replication.replica;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.replication.Key;
import chord.core.replication.RecordFormat;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The bytes of a replica's {@link Indexes}, in the notation of {@link RecordFormat}. Formats 1 to 5
 * have none.
 *
 * <pre>
 * 'c' key                 nothing: the key has held a memcached item
 * 'd' bucket:1 due:8 key  nothing: the record needs upkeep at this time, or later. 0 is for a
 *                         tombstone. The bucket is the first six bits of the point
 * 'e' space:1 name        [point:20]: this plain or always-writable key has a record. The point
 *                         is left out if it is the name's hash
 * 'f' key                 due:8: that of the key's one 'd' entry for a deadline. A decision has none
 * 'g'                     the stored key of the first record that may lack its entries; nothing if
 *                         none does. If this is absent, all may
 * 'g' first:20 last:20    nothing: a dropped range, whose 'd', 'e' and 'f' entries may remain
 * </pre>
 */
final class IndexFormat {
  static final byte[] NOTHING = {};
  static final long TOMBSTONE_DUE = 0;

  private static final byte ITEM = 'c';
  private static final byte DUE = 'd';
  private static final byte NAME = 'e';
  private static final byte DEADLINE = 'f';
  private static final byte PROGRESS = 'g';
  private static final int DUE_KEY_OFFSET = 10;
  private static final int BUCKET_BITS = 6;

  static final byte[] UNBUILT_FROM = {PROGRESS};
  static final byte[] DROPPED_START = {PROGRESS, 0};
  static final byte[] DROPPED_END = {PROGRESS + 1};

  /** The entries that are not in ring order, and so cannot be dropped with their range. */
  static final byte[] SWEPT_START = {DUE};

  static final byte[] SWEPT_END = {DEADLINE};

  private IndexFormat() {}

  static boolean hasNames(int space) {
    return space == Key.PLAIN || space == Key.ALWAYS_WRITABLE;
  }

  static byte[] name(int space, Bytes name) {
    ByteBuffer out = ByteBuffer.allocate(2 + name.size());
    return out.put(NAME).put((byte) space).put(name.unwrap()).array();
  }

  static byte[] nameValue(Key key) {
    return key.point().equals(Point.hash(key.name().unwrap()))
        ? NOTHING
        : key.point().write(ByteBuffer.allocate(Point.BYTES)).array();
  }

  /** The entry for the record under this stored key. Entries sort as records do. */
  static byte[] item(byte[] recordKey) {
    return ByteBuffer.wrap(recordKey.clone()).put(ITEM).array();
  }

  static byte[] itemsEnd(Point last) {
    return item(RecordFormat.recordKey(Key.afterAllAt(last)));
  }

  static int bucket(Point point) {
    return point.high() >>> (Integer.SIZE - BUCKET_BITS);
  }

  /** Sorts before the bucket's entries for this time and later ones. */
  static byte[] dueFrom(int bucket, long due) {
    return ByteBuffer.allocate(DUE_KEY_OFFSET).put(DUE).put((byte) bucket).putLong(due).array();
  }

  static byte[] due(Key key, long due) {
    return due(RecordFormat.recordKey(key), due);
  }

  /** The same for the record under this stored key. */
  static byte[] due(byte[] recordKey, long due) {
    int bucket = Byte.toUnsignedInt(recordKey[1]) >>> (Byte.SIZE - BUCKET_BITS);
    ByteBuffer out = ByteBuffer.allocate(DUE_KEY_OFFSET + recordKey.length - 1);
    return out.put(DUE)
        .put((byte) bucket)
        .putLong(due)
        .put(recordKey, 1, recordKey.length - 1)
        .array();
  }

  /** The time in a 'd' entry; {@link #TOMBSTONE_DUE} in any other. */
  static long readDue(byte[] entry) {
    return entry[0] == DUE ? ByteBuffer.wrap(entry).getLong(2) : TOMBSTONE_DUE;
  }

  static byte[] deadline(Key key) {
    return key.write(ByteBuffer.allocate(1 + key.bytes()).put(DEADLINE)).array();
  }

  /** The key that a 'c', 'd' or 'e' entry is for. */
  static Key readKey(byte[] entry, byte[] value) {
    if (entry[0] == NAME) {
      Bytes name = Bytes.wrap(Arrays.copyOfRange(entry, 2, entry.length));
      Point point =
          value.length == 0 ? Point.hash(name.unwrap()) : Point.read(ByteBuffer.wrap(value));
      return new Key(point, entry[1], name, Bytes.EMPTY);
    }
    return Key.read(ByteBuffer.wrap(entry).position(entry[0] == DUE ? DUE_KEY_OFFSET : 1));
  }

  static byte[] dropped(Range range) {
    ByteBuffer out = ByteBuffer.allocate(1 + 2 * Point.BYTES).put(PROGRESS);
    return range.last().write(range.first().write(out)).array();
  }

  static Range readDropped(byte[] entry) {
    ByteBuffer in = ByteBuffer.wrap(entry).position(1);
    return new Range(Point.read(in), Point.read(in));
  }

  /** The least entry above this one. */
  static byte[] successor(byte[] entry) {
    return Arrays.copyOf(entry, entry.length + 1);
  }

  /** The least entry above all that begin with these bytes, whose first is not 255. */
  static byte[] prefixEnd(byte[] prefix) {
    int last = prefix.length - 1;
    while (prefix[last] == -1) {
      last--;
    }
    byte[] end = Arrays.copyOf(prefix, last + 1);
    end[last]++;
    return end;
  }
}

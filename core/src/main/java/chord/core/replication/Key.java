package chord.core.replication;

import chord.core.id.Bytes;
import chord.core.id.Point;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Names a record. Keys sort as the store keeps them: by point, space, name and sort key.
 *
 * @param space keeps kinds of record apart, 0 to 255
 * @param sortKey orders the records of one name; empty for plain keys
 */
public record Key(Point point, int space, Bytes name, Bytes sortKey) implements Comparable<Key> {
  /** The space of the keys that users put and get. */
  public static final int PLAIN = 0;

  /** The space of tables' items. A name there begins with the 8 bytes of its keyspace's id. */
  public static final int ITEMS = 1;

  /** The space of the entries of tables' indexes, which are named as items are. */
  public static final int ENTRIES = 2;

  /** The space of the few records that steer the ring. Full stores take them too. */
  public static final int CONTROL = 4;

  /** The space of transactions' decisions. One has a deadline once its intents are resolved. */
  public static final int DECISIONS = 5;

  /** The space of always-writable keys. A value's flags there count its siblings. */
  public static final int ALWAYS_WRITABLE = 6;

  /** The longest name or sort key in any other space. */
  public static final int MOST_BYTES = 16 << 10;

  /** Holds no records, and so can mark the end of a point. */
  private static final int LAST_SPACE = 255;

  public Key {
    if (space >>> 8 != 0 || name.size() >>> 16 != 0) {
      throw new IllegalArgumentException("space or name out of range");
    }
  }

  public static Key plain(Bytes name) {
    return new Key(Point.hash(name.unwrap()), PLAIN, name, Bytes.EMPTY);
  }

  /** At the same point as the plain key of that name, and so with the same owner. */
  public static Key alwaysWritable(Bytes name) {
    return new Key(Point.hash(name.unwrap()), ALWAYS_WRITABLE, name, Bytes.EMPTY);
  }

  /** Sorts before every other key at the point. */
  public static Key firstAt(Point point) {
    return new Key(point, 0, Bytes.EMPTY, Bytes.EMPTY);
  }

  /** Sorts after the key of every record at the point. */
  public static Key afterAllAt(Point point) {
    return new Key(point, LAST_SPACE, Bytes.EMPTY, Bytes.EMPTY);
  }

  public Key withSortKey(Bytes other) {
    return new Key(point, space, name, other);
  }

  /** The least key above this one. */
  public Key successor() {
    return withSortKey(Bytes.wrap(Arrays.copyOf(sortKey.unwrap(), sortKey.size() + 1)));
  }

  /** Bytes that sort as the key does. They are part of the store's format. */
  public byte[] toBytes() {
    return write(ByteBuffer.allocate(bytes())).array();
  }

  /** The length of {@link #toBytes}. */
  public int bytes() {
    return Point.BYTES + 3 + name.size() + sortKey.size();
  }

  /** Writes {@link #toBytes}. */
  public ByteBuffer write(ByteBuffer out) {
    point.write(out).put((byte) space).putShort((short) name.size());
    return out.put(name.unwrap()).put(sortKey.unwrap());
  }

  /**
   * Reads the rest of the buffer; throws {@link java.nio.BufferUnderflowException} if too short.
   */
  public static Key read(ByteBuffer in) {
    Point point = Point.read(in);
    int space = Byte.toUnsignedInt(in.get());
    Bytes name = read(in, Short.toUnsignedInt(in.getShort()));
    return new Key(point, space, name, read(in, in.remaining()));
  }

  private static Bytes read(ByteBuffer in, int length) {
    if (length == 0) {
      return Bytes.EMPTY;
    }
    byte[] bytes = new byte[length];
    in.get(bytes);
    return Bytes.wrap(bytes);
  }

  @Override
  public int compareTo(Key other) {
    int order = point.compareTo(other.point);
    order = order != 0 ? order : Integer.compare(space, other.space);
    order = order != 0 ? order : Integer.compare(name.size(), other.name.size());
    order = order != 0 ? order : name.compareTo(other.name);
    return order != 0 ? order : sortKey.compareTo(other.sortKey);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key that
        && point.equals(that.point)
        && space == that.space
        && name.equals(that.name)
        && sortKey.equals(that.sortKey);
  }

  /** The point is a hash of the name already. */
  @Override
  public int hashCode() {
    return 31 * Long.hashCode(point.low()) + sortKey.hashCode();
  }

  @Override
  public String toString() {
    return name + "@" + point;
  }
}

package chord.adapter.rocksdb;

import java.nio.ByteBuffer;
import java.nio.file.Path;

/**
 * What the map records of one file of the {@link ValueLog}. The file itself has only values, end to
 * end, and zeros up to a multiple of 4 KiB after each commit's.
 *
 * <pre>
 * 0 'f' number:8           size:4 checksum:4 written:4 live:4
 * 0 'v' number:8 offset:4  length:4 key: a value that is counted as live, and whose it was
 * </pre>
 *
 * @param size how many of its bytes have been committed
 * @param checksum the CRC-32C of those bytes
 * @param written the bytes of all its values
 * @param live the bytes of those that are not yet known to be garbage
 */
record ValueFile(long number, int size, int checksum, int written, int live) {
  static final byte[] KEYS_START = {Epoch.PREFIX, 'f'};
  static final byte[] KEYS_END = {Epoch.PREFIX, 'f' + 1};

  private static final byte[] ENTRIES_START = {Epoch.PREFIX, 'v'};
  private static final int NUMBER_AT = 2;
  private static final int OFFSET_AT = NUMBER_AT + Long.BYTES;

  /** A value that is counted as live, and the key under which it was put. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Entry(long file, int offset, int length, byte[] key) {
    static Entry parse(byte[] storedKey, byte[] stored) {
      ByteBuffer place = ByteBuffer.wrap(storedKey);
      ByteBuffer in = ByteBuffer.wrap(stored);
      byte[] key = new byte[stored.length - Integer.BYTES];
      in.get(Integer.BYTES, key);
      return new Entry(place.getLong(NUMBER_AT), place.getInt(OFFSET_AT), in.getInt(), key);
    }

    static Entry of(byte[] key, ValuePointer pointer) {
      return new Entry(pointer.file(), pointer.offset(), pointer.length(), key);
    }

    static byte[] storedKey(long file, int offset) {
      ByteBuffer out = ByteBuffer.allocate(OFFSET_AT + Integer.BYTES).put(ENTRIES_START);
      return out.putLong(file).putInt(offset).array();
    }

    byte[] storedKey() {
      return storedKey(file, offset);
    }

    byte[] toBytes() {
      return ByteBuffer.allocate(Integer.BYTES + key.length).putInt(length).put(key).array();
    }

    boolean isTargetOf(ValuePointer pointer) {
      return pointer.file() == file && pointer.offset() == offset;
    }
  }

  static ValueFile parse(byte[] storedKey, byte[] stored) {
    ByteBuffer in = ByteBuffer.wrap(stored);
    long number = ByteBuffer.wrap(storedKey).getLong(NUMBER_AT);
    return new ValueFile(number, in.getInt(), in.getInt(), in.getInt(), in.getInt());
  }

  static Path path(Path folder, long number) {
    return folder.resolve(number + ".values");
  }

  int garbage() {
    return written - live;
  }

  ValueFile withValue(int length) {
    return new ValueFile(number, size, checksum, written + length, live + length);
  }

  ValueFile withoutValue(int length) {
    return new ValueFile(number, size, checksum, written, live - length);
  }

  ValueFile syncedTo(int newSize, int newChecksum) {
    return new ValueFile(number, newSize, newChecksum, written, live);
  }

  byte[] storedKey() {
    return ByteBuffer.allocate(OFFSET_AT).put(KEYS_START).putLong(number).array();
  }

  byte[] toBytes() {
    ByteBuffer out = ByteBuffer.allocate(4 * Integer.BYTES);
    return out.putInt(size).putInt(checksum).putInt(written).putInt(live).array();
  }
}

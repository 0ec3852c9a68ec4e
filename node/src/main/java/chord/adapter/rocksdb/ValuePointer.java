package chord.adapter.rocksdb;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Where a value lies in the {@link ValueLog}. The map holds this in the value's place.
 *
 * <pre>
 * pointer  magic:16 file:8 offset:4 length:4 checksum:4
 * </pre>
 *
 * @param checksum the value's CRC-32C
 */
record ValuePointer(long file, int offset, int length, int checksum) {
  /**
   * No store of an older format has a value that starts so: a record never has a stamp of zero and
   * a version above it.
   */
  private static final byte[] MAGIC =
      HexFormat.of().parseHex("0000000000000000" + "76616c75656c6f67");

  private static final int BYTES = MAGIC.length + Long.BYTES + 3 * Integer.BYTES;

  /** Null if these bytes are no pointer. */
  static @Nullable ValuePointer parse(byte @Nullable [] stored) {
    if (stored == null
        || stored.length != BYTES
        || !Arrays.equals(stored, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(stored).position(MAGIC.length);
    return new ValuePointer(in.getLong(), in.getInt(), in.getInt(), in.getInt());
  }

  static int checksumOf(byte[] value) {
    CRC32C crc = new CRC32C();
    crc.update(value);
    return (int) crc.getValue();
  }

  byte[] toBytes() {
    ByteBuffer out = ByteBuffer.allocate(BYTES).put(MAGIC);
    return out.putLong(file).putInt(offset).putInt(length).putInt(checksum).array();
  }

  /**
   * Reads the value from a value log's folder.
   *
   * @throws DamageException if it is missing or fails its checksum
   */
  byte[] read(Path folder) throws IOException {
    Path path = ValueFile.path(folder, file);
    ByteBuffer value = ByteBuffer.allocate(length);
    try (FileChannel channel = FileChannel.open(path)) {
      while (value.hasRemaining()) {
        if (channel.read(value, (long) offset + value.position()) < 0) {
          throw new DamageException(path + " is cut short");
        }
      }
    } catch (NoSuchFileException e) {
      throw new DamageException(path + " is missing");
    }
    if (checksumOf(value.array()) != checksum) {
      throw new DamageException(path + " fails its checksum at byte " + offset);
    }
    return value.array();
  }
}

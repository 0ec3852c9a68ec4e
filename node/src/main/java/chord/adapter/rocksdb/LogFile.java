package chord.adapter.rocksdb;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * How much is sound of a file in RocksDB's log format, which its logs and its manifest share.
 *
 * <pre>
 * file      blocks of 32 KiB; the last 6 bytes or fewer of one are padding
 * fragment  checksum:4 length:2 type:1 payload, little-endian, within one block
 * </pre>
 *
 * @param whole where the last record ends that is sound and follows only sound ones
 * @param cutShort whether what follows is a record that stops early, at the end of the file or at
 *     sectors that were never written. A changed byte does not look like that.
 */
record LogFile(Path path, long size, long whole, boolean cutShort) {
  private static final int BLOCK = 32 << 10;
  private static final int SECTOR = 512;
  private static final int HEADER = 7;
  private static final int FIRST = 2;
  private static final int MIDDLE = 3;
  private static final int CHECKSUM_MASK = 0xa282ead8;

  static LogFile read(Path path) throws IOException {
    ByteBuffer block = ByteBuffer.allocate(BLOCK).order(ByteOrder.LITTLE_ENDIAN);
    long size = 0;
    long whole = 0;
    long zerosFrom = 0;
    long badFrom = -1;
    long badTo = -1;
    try (InputStream in = Files.newInputStream(path)) {
      for (int read; (read = in.readNBytes(block.array(), 0, BLOCK)) > 0; size += read) {
        for (int at = 0; badFrom < 0 && at + HEADER <= read; ) {
          int end = at + HEADER + Short.toUnsignedInt(block.getShort(at + 4));
          int type = block.get(at + 6);
          if (end > read || block.getInt(at) != checksum(block, at + 6, end)) {
            badFrom = size + at;
            badTo = size + (end <= BLOCK ? end : at + HEADER);
          } else if (type != FIRST && type != MIDDLE) {
            whole = size + end;
          }
          at = end;
        }
        int nonZero = read;
        while (nonZero > 0 && block.get(nonZero - 1) == 0) {
          nonZero--;
        }
        zerosFrom = nonZero > 0 ? size + nonZero : zerosFrom;
      }
    }
    long written = Math.min(size, (zerosFrom + SECTOR - 1) / SECTOR * SECTOR);
    return new LogFile(path, size, whole, badFrom < 0 || zerosFrom <= badFrom || written < badTo);
  }

  private static int checksum(ByteBuffer block, int from, int to) {
    CRC32C crc = new CRC32C();
    crc.update(block.array(), from, to - from);
    return Integer.rotateRight((int) crc.getValue(), 15) + CHECKSUM_MASK;
  }

  boolean hasBadTail() {
    return whole < size;
  }

  String describeTail() {
    return path.getFileName() + " fails its checksum after byte " + whole;
  }

  /** Cuts the bad tail off this file, or off a copy of it. */
  void trim(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      channel.truncate(whole).force(true);
    }
  }
}

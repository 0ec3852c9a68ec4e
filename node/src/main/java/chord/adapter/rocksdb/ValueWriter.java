package chord.adapter.rocksdb;

import static chord.adapter.rocksdb.Journal.BLOCK;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** Appends values to a new file of the {@link ValueLog}, in whole blocks. */
final class ValueWriter implements Closeable {
  /** With a record's header, a value of 1 MiB is still one write. */
  private static final int BUFFER_BYTES = 272 * BLOCK;

  private static final byte[] ZEROS = new byte[BLOCK];

  private final long number;
  private final DirectFile file;
  private final ByteBuffer buffer;
  private final CRC32C checksum = new CRC32C();
  private int written;
  private int synced;

  /** The buffer is one of {@link #newBuffer}, which no other writer is using. */
  ValueWriter(Path folder, long number, ByteBuffer buffer) throws IOException {
    this.number = number;
    this.buffer = buffer.clear();
    this.file = DirectFile.open(ValueFile.path(folder, number));
  }

  static ByteBuffer newBuffer() {
    return ByteBuffer.allocateDirect(BUFFER_BYTES + BLOCK - 1).alignedSlice(BLOCK);
  }

  long number() {
    return number;
  }

  /** Where the next value will start. */
  int size() {
    return written + buffer.position();
  }

  /** The CRC-32C of all that has been flushed. */
  int checksum() {
    return (int) checksum.getValue();
  }

  /** The value can be read after a {@link #flush}, and is durable after a {@link #sync}. */
  ValuePointer append(byte[] value) throws IOException {
    int offset = size();
    for (int from = 0; from < value.length; ) {
      int length = Math.min(buffer.remaining(), value.length - from);
      buffer.put(value, from, length);
      from += length;
      if (!buffer.hasRemaining()) {
        flush();
      }
    }
    return new ValuePointer(number, offset, value.length, ValuePointer.checksumOf(value));
  }

  void flush() throws IOException {
    buffer.put(ZEROS, 0, Math.floorMod(-buffer.position(), BLOCK));
    checksum.update(buffer.flip());
    for (buffer.rewind(); buffer.hasRemaining(); ) {
      written += file.direct().write(buffer, written);
    }
    buffer.clear();
  }

  /** False if there was nothing new to sync. */
  boolean sync() throws IOException {
    if (size() == synced) {
      return false;
    }
    flush();
    file.direct().force(false);
    synced = written;
    return true;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}

package chord.core.table.format;

import chord.core.id.Bytes;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.Function;

/** Counts, bytes and text, as the stored formats write them. */
public final class Parsing {
  private Parsing() {}

  /** Reads all the bytes, or throws {@link MalformedRecordException}. */
  public static <T> T whole(Bytes bytes, Function<ByteBuffer, T> reader) {
    ByteBuffer in = ByteBuffer.wrap(bytes.unwrap());
    try {
      T result = reader.apply(in);
      require(!in.hasRemaining(), "bytes are left over");
      return result;
    } catch (BufferUnderflowException e) {
      throw new MalformedRecordException("bytes are missing", e);
    } catch (IllegalArgumentException e) {
      throw e instanceof MalformedRecordException
          ? e
          : new MalformedRecordException("a value is out of range", e);
    }
  }

  public static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new MalformedRecordException(otherwise, null);
    }
  }

  /** Writes so many of the value's low bytes, big-endian. */
  public static void writeFixed(ByteArrayOutputStream out, long value, int bytes) {
    out.write(ByteBuffer.allocate(Long.BYTES).putLong(value).array(), Long.BYTES - bytes, bytes);
  }

  public static void writeCount(ByteArrayOutputStream out, int count) {
    int rest = count;
    for (; rest >= 0x80; rest >>>= 7) {
      out.write(rest | 0x80);
    }
    out.write(rest);
  }

  /** Whatever is counted takes at least a byte each, which bounds what a count can claim. */
  public static int readCount(ByteBuffer in) {
    long count = 0;
    int shift = 0;
    byte next;
    do {
      next = in.get();
      count |= (next & 0x7fL) << shift;
      shift += 7;
    } while (next < 0 && shift < Integer.SIZE);
    require(next >= 0 && count <= in.remaining(), "a count is too high");
    return (int) count;
  }

  public static void writeBytes(ByteArrayOutputStream out, byte[] bytes) {
    writeCount(out, bytes.length);
    out.writeBytes(bytes);
  }

  public static byte[] readBytes(ByteBuffer in) {
    byte[] bytes = new byte[readCount(in)];
    in.get(bytes);
    return bytes;
  }

  public static void writeText(ByteArrayOutputStream out, String text) {
    writeBytes(out, text.getBytes(StandardCharsets.UTF_8));
  }

  public static String readText(ByteBuffer in) {
    return new String(readBytes(in), StandardCharsets.UTF_8);
  }
}

package chord.cli;

import chord.cli.EntryLine.MalformedException;
import chord.proto.v1.Entry;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads entries a line at a time, in bounded memory, past blank lines and byte-order marks. */
final class EntryReader {
  /** Room for the largest entry with every byte escaped in six. */
  private static final int MAX_LINE_BYTES = 25 << 20;

  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private final InputStream in;
  private final byte[] buffer = new byte[1 << 16];
  private int position;
  private int limit;
  private boolean afterCarriageReturn;
  private long lineNumber;

  EntryReader(InputStream in) {
    this.in = in;
  }

  /** The line that {@link #next} last returned or failed on, counted from 1. */
  long lineNumber() {
    return lineNumber;
  }

  /** The next entry, or null at the end. */
  @Nullable Entry next() throws IOException, MalformedException {
    for (ByteString bytes = readLine(); bytes != null; bytes = readLine()) {
      String line = bytes.toStringUtf8();
      if (!bytes.isValidUtf8() || line.indexOf(0) >= 0) {
        throw new MalformedException(
            "not UTF-8 text; convert a UTF-16 or Latin-1 file, and unpack a compressed one");
      }
      line = line.startsWith(BYTE_ORDER_MARK) ? line.substring(1) : line;
      if (!line.isBlank()) {
        return EntryLine.read(line);
      }
    }
    return null;
  }

  /** Like {@code BufferedReader.readLine}, which would hold a line of any length. */
  private @Nullable ByteString readLine() throws IOException, MalformedException {
    if (afterCarriageReturn && hasMore() && buffer[position] == '\n') {
      position++;
    }
    afterCarriageReturn = false;
    if (!hasMore()) {
      return null;
    }
    lineNumber++;
    ByteString line = ByteString.EMPTY;
    do {
      int start = position;
      while (position < limit && buffer[position] != '\n' && buffer[position] != '\r') {
        position++;
      }
      line = line.concat(ByteString.copyFrom(buffer, start, position - start));
      if (line.size() > MAX_LINE_BYTES) {
        throw new MalformedException("over the limit of 25 MiB for a line, and 4 MiB for a value");
      }
      if (position < limit) {
        afterCarriageReturn = buffer[position++] == '\r';
        break;
      }
    } while (hasMore());
    return line;
  }

  private boolean hasMore() throws IOException {
    if (position == limit) {
      position = 0;
      limit = in.read(buffer);
    }
    return position < limit;
  }
}
